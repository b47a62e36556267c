//! The tables of Dynamics 365 that the built-in areas stand for. Their columns come from each environment's metadata.

#[derive(Debug)]
pub struct StandardTable {
    /// Its logical name.
    pub name: &'static str,
    pub area: &'static str,
    /// What a query returns unless it selects, beside the id and the name, as far as the environment has them.
    pub usual: &'static str,
}

const fn table(area: &'static str, name: &'static str, usual: &'static str) -> StandardTable {
    StandardTable { name, area, usual }
}

const ACTIVITY: &str = "regardingobjectid scheduledend statuscode ownerid";
const LINE: &str = "productid quantity priceperunit extendedamount";

/// `activitypointer` is not here: it has a row for every kind of activity, those of other areas too.
pub static STANDARD_TABLES: [StandardTable; 27] = [
    table("crm_accounts", "account", "accountnumber address1_city telephone1 emailaddress1 primarycontactid statecode"),
    table("crm_accounts", "contact", "jobtitle parentcustomerid emailaddress1 telephone1 statecode"),
    table("crm_accounts", "customeraddress", "parentid line1 city country"),
    table("crm_leads", "lead", "subject companyname emailaddress1 leadqualitycode statuscode"),
    table("crm_opportunities", "opportunity", "customerid estimatedvalue estimatedclosedate statuscode"),
    table("crm_opportunities", "opportunityproduct", LINE),
    table("crm_opportunities", "competitor", "websiteurl"),
    table("crm_cases", "incident", "ticketnumber customerid prioritycode statuscode createdon ownerid"),
    table("crm_cases", "incidentresolution", "incidentid actualend"),
    table("crm_activities", "activityparty", "activityid partyid participationtypemask"),
    table("crm_activities", "annotation", "objectid notetext createdon"),
    table("crm_activities", "appointment", ACTIVITY),
    table("crm_activities", "email", ACTIVITY),
    table("crm_activities", "fax", ACTIVITY),
    table("crm_activities", "letter", ACTIVITY),
    table("crm_activities", "phonecall", ACTIVITY),
    table("crm_activities", "task", ACTIVITY),
    table("crm_marketing", "campaign", "typecode actualstart actualend budgetedcost statuscode"),
    table("crm_marketing", "campaignactivity", ACTIVITY),
    table("crm_marketing", "campaignresponse", ACTIVITY),
    table("crm_marketing", "list", "createdfromcode membercount statuscode"),
    table("crm_marketing", "msdynmkt_journey", "msdynmkt_journeystarttime msdynmkt_journeyendtime statuscode"),
    table("crm_marketing", "msdynmkt_segment", "msdynmkt_membercount statuscode"),
    table("crm_marketing", "msdynmkt_email", "msdynmkt_subject statuscode"),
    table("crm_marketing", "msdynmkt_marketingform", "statuscode"),
    table("crm_marketing", "msdynmkt_sms", "statuscode"),
    table("crm_marketing", "msdynmkt_pushnotification", "statuscode"),
];

/// What Dataverse itself keeps about a record, and deletes with it. Activities are checked by their own tables.
pub const BOOKKEEPING_TABLES: [&str; 17] = [
    "actioncard",
    "activitymimeattachment",
    "activitypointer",
    "asyncoperation",
    "bulkdeletefailure",
    "duplicaterecord",
    "fileattachment",
    "mailboxtrackingfolder",
    "postfollow",
    "postregarding",
    "postrole",
    "principalobjectattributeaccess",
    "processsession",
    "queueitem",
    "slakpiinstance",
    "syncerror",
    "userentityinstancedata",
];

impl StandardTable {
    pub fn find(name: &str) -> Option<&'static Self> {
        STANDARD_TABLES.iter().find(|table| table.name == name)
    }
}
