# Sample data: a few columns of a few tables, for an invented wholesaler of office furniture.

- name: systemuser
  set: systemusers
  label: User
  key: systemuserid
  title: fullname
  rows: [{fullname: Daniel Weiss}, {fullname: Sofia Rossi}, {fullname: Grace Adeyemi}, {fullname: Noah Lindqvist}]

- name: account
  set: accounts
  label: Account
  key: accountid
  title: name
  columns: {accountnumber: String, address1_city: String, telephone1: String, emailaddress1: String, revenue: Money,
            numberofemployees: Integer, creditonhold: Boolean, description: Memo}
  choices: {statecode: [Active, Inactive], industrycode: [Consulting, Financial, Leisure, Retail, Wholesale]}
  lookups: {primarycontactid: {contact: account_primary_contact}, ownerid: {systemuser: user_accounts}}
  rows:
    - {name: Adatum Corporation, accountnumber: C1001, address1_city: Atlanta, telephone1: 404-555-0110, emailaddress1: buying@adatum.example,
       industrycode: Consulting, numberofemployees: 420, revenue: 61000000, primarycontactid: Ruth Calloway, ownerid: Daniel Weiss}
    - {name: Northwind Traders, accountnumber: C1002, address1_city: Portland, telephone1: 503-555-0142, emailaddress1: office@northwind.example,
       industrycode: Wholesale, numberofemployees: 85, primarycontactid: Peter Lindgren, ownerid: Sofia Rossi}
    - {name: Trey Research, accountnumber: C1003, address1_city: Chicago, industrycode: Consulting, numberofemployees: 140, ownerid: Daniel Weiss}
    - {name: Alpine Ski House, accountnumber: C1004, address1_city: Denver, industrycode: Leisure, numberofemployees: 32, ownerid: Sofia Rossi}
    - {name: Margie's Travel, accountnumber: C1005, address1_city: Austin, industrycode: Leisure, numberofemployees: 12,
       primarycontactid: Margie Dunn, ownerid: Sofia Rossi}
    - {name: Woodgrove Bank, accountnumber: C1006, address1_city: Boston, industrycode: Financial, numberofemployees: 2300,
       revenue: 480000000, primarycontactid: Imran Sethi, ownerid: Daniel Weiss}
    - {name: Tailspin Toys, accountnumber: C1007, address1_city: Reno, industrycode: Retail, creditonhold: true, statecode: Inactive}

- name: contact
  set: contacts
  label: Contact
  key: contactid
  title: fullname
  columns: {firstname: String, lastname: String, jobtitle: String, emailaddress1: String, telephone1: String}
  choices: {statecode: [Active, Inactive]}
  lookups: {parentcustomerid: {account: contact_customer_accounts, contact: contact_customer_contacts}}
  rows:
    - {fullname: Ruth Calloway, firstname: Ruth, lastname: Calloway,
       jobtitle: Head of facilities, emailaddress1: ruth@adatum.example, parentcustomerid: Adatum Corporation}
    - {fullname: Leo Marchetti, firstname: Leo, lastname: Marchetti,
       jobtitle: Buyer, emailaddress1: leo@adatum.example, parentcustomerid: Adatum Corporation}
    - {fullname: Peter Lindgren, firstname: Peter, lastname: Lindgren,
       jobtitle: Office manager, emailaddress1: peter@northwind.example, parentcustomerid: Northwind Traders}
    - {fullname: Margie Dunn, firstname: Margie, lastname: Dunn,
       jobtitle: Owner, emailaddress1: hello@margies.example, parentcustomerid: Margie's Travel}
    - {fullname: Imran Sethi, firstname: Imran, lastname: Sethi,
       jobtitle: Director of premises, emailaddress1: imran@woodgrove.example, parentcustomerid: Woodgrove Bank}

- name: campaign
  set: campaigns
  label: Campaign
  key: campaignid
  title: name
  columns: {actualstart: DateOnly, actualend: DateOnly, budgetedcost: Money}
  choices: {typecode: [Advertisement, Direct Marketing, Event], statuscode: [Proposed, Launched, Completed]}
  rows:
    - {name: Workplace fair, typecode: Event, actualstart: today-45, actualend: today-42, budgetedcost: 18000, statuscode: Completed}
    - {name: Standing desks for spring, typecode: Direct Marketing, actualstart: today-5, budgetedcost: 6500, statuscode: Launched}

- name: msdynmkt_journey
  set: msdynmkt_journeys
  label: Journey
  key: msdynmkt_journeyid
  title: msdynmkt_name
  columns: {msdynmkt_journeystarttime: DateTime}
  choices: {statuscode: [Draft, Live, Stopped]}
  rows: [{msdynmkt_name: Welcome new customers, msdynmkt_journeystarttime: today-90, statuscode: Live}]

- name: lead
  set: leads
  label: Lead
  key: leadid
  title: fullname
  columns: {firstname: String, lastname: String, subject: String, companyname: String, emailaddress1: String}
  choices: {leadqualitycode: [Hot, Warm, Cold], statuscode: [New, Contacted, Qualified, Lost]}
  lookups: {campaignid: {campaign: campaign_leads}}
  rows:
    - {fullname: Nadia Brandt, firstname: Nadia, lastname: Brandt,
       subject: 80 desks for a new office, companyname: Litware, emailaddress1: nadia@litware.example,
       leadqualitycode: Hot, statuscode: Contacted, campaignid: Workplace fair}
    - {fullname: Owen Pryce, firstname: Owen, lastname: Pryce,
       subject: Chairs for a lecture hall, companyname: Bellows College, leadqualitycode: Warm, campaignid: Workplace fair}
    - {fullname: Yuki Hamada, firstname: Yuki, lastname: Hamada,
       subject: Asked for a catalog, companyname: Fourth Coffee, leadqualitycode: Cold}

- name: opportunity
  set: opportunities
  label: Opportunity
  key: opportunityid
  title: name
  columns: {estimatedvalue: Money, estimatedclosedate: DateOnly, closeprobability: Integer}
  choices: {statuscode: [In Progress, On Hold, Won, Canceled]}
  lookups:
    customerid: {account: opportunity_customer_accounts, contact: opportunity_customer_contacts}
    ownerid: {systemuser: user_opportunities}
  rows:
    - {name: Head office refit, customerid: Woodgrove Bank, estimatedvalue: 148000, estimatedclosedate: today+20, closeprobability: 70, ownerid: Daniel Weiss}
    - {name: Lodge dining room, customerid: Alpine Ski House, estimatedvalue: 5340, estimatedclosedate: today+12, closeprobability: 50, ownerid: Sofia Rossi}
    - {name: Second floor desks, customerid: Adatum Corporation, estimatedvalue: 12350, estimatedclosedate: today-19, statuscode: Won, ownerid: Daniel Weiss}

- name: incident
  set: incidents
  label: Case
  key: incidentid
  title: title
  columns: {ticketnumber: String, description: Memo}
  choices: {prioritycode: [High, Normal, Low], statuscode: [In Progress, On Hold, Waiting for Details, Researching, Problem Solved]}
  lookups:
    customerid: {account: incident_customer_accounts, contact: incident_customer_contacts}
    ownerid: {systemuser: user_incidents}
  rows:
    - {title: Standing desks are late, ticketnumber: CAS-01041, customerid: Adatum Corporation, prioritycode: High, createdon: today-2,
       description: "The desks of order SO-1001 were due before the move, which is next week.", ownerid: Grace Adeyemi}
    - {title: Drawer arrived scratched, ticketnumber: CAS-01042, customerid: Northwind Traders, prioritycode: Normal,
       statuscode: Waiting for Details, createdon: today-1, ownerid: Noah Lindqvist}
    - {title: How to clean mesh backs, ticketnumber: CAS-01043, customerid: Margie Dunn, createdon: today}
    - {title: Chair sinks under load, ticketnumber: CAS-01029, customerid: Trey Research, prioritycode: Normal,
       statuscode: Problem Solved, createdon: today-24, ownerid: Grace Adeyemi}

- name: task
  set: tasks
  label: Task
  key: activityid
  title: subject
  columns: {description: Memo, scheduledend: DateTime}
  choices: {statuscode: [Not Started, In Progress, Completed]}
  lookups: {regardingobjectid: {account: Account_Tasks, incident: Incident_Tasks, lead: Lead_Tasks, opportunity: Opportunity_Tasks}}
  rows:
    - {subject: Get a delivery date from the vendor, regardingobjectid: Standing desks are late, scheduledend: today+1}
    - {subject: Send fabric samples, regardingobjectid: Head office refit, scheduledend: today+3}

- name: phonecall
  set: phonecalls
  label: Phone Call
  key: activityid
  title: subject
  columns: {description: Memo, scheduledend: DateTime}
  choices: {statuscode: [Open, Made, Canceled]}
  lookups: {regardingobjectid: {account: Account_Phonecalls, incident: Incident_Phonecalls, lead: Lead_Phonecalls}}
  rows: [{subject: Ruth asked about the desks, regardingobjectid: Standing desks are late, scheduledend: today-2, statuscode: Made}]

- name: product
  set: products
  label: Product
  key: productid
  title: name
  columns: {productnumber: String, price: Money}
  rows: [{name: Aster task chair, productnumber: CH-100, price: 249}, {name: Linden standing desk, productnumber: DK-200, price: 780}]

- name: cts_warranty
  set: cts_warranties
  label: Warranty
  key: cts_warrantyid
  title: cts_name
  columns: {cts_endson: DateOnly}
  choices: {statuscode: [Active, Expired]}
  lookups: {cts_accountid: {account: cts_account_warranties}, cts_productid: {product: cts_product_warranties}}
  rows:
    - {cts_name: "30 task chairs, five years", cts_accountid: Adatum Corporation, cts_productid: Aster task chair, cts_endson: today+1760}
    - {cts_name: "6 standing desks, three years", cts_accountid: Northwind Traders, cts_productid: Linden standing desk, cts_endson: today+1083}
