# The entity sets of Business Central's API v2.0, by section. Fields are listed by kind.
#
#   writes   what the API allows beside reading
#   key      the field that names a record, if it is not `id`
#   usual    what a query returns unless it selects; all fields if absent
#   parent   the set is reached through the record that holds it, whose id is in this field, if it has one
#   one      navigation to one record, as `name=set`
#   many     navigation to lines and the like, which can be created together with their record
#   !        after a field: it cannot be written
#   +        after a field: it can be written only on creation
#
# The sets under `shared` have no section of their own. Each record belongs to the section of its parent.

bc_sales:
  salesQuotes:
    writes: create update delete
    actions: makeInvoice makeOrder send
    usual: number customerNumber customerName documentDate validUntilDate status totalAmountIncludingTax currencyCode
    one: pdfDocument=pdfDocument customer=customers currency=currencies paymentTerm=paymentTerms
      shipmentMethod=shipmentMethods
    many: dimensionSetLines salesQuoteLines attachments documentAttachments
    text: number+ externalDocumentNumber customerNumber customerName! billToName! billToCustomerNumber shipToName
      shipToContact sellToAddressLine1 sellToAddressLine2 sellToCity sellToCountry sellToState sellToPostCode
      billToAddressLine1 billToAddressLine2 billToCity billToCountry billToState billToPostCode shipToAddressLine1
      shipToAddressLine2 shipToCity shipToCountry shipToState shipToPostCode shortcutDimension1Code
      shortcutDimension2Code currencyCode salesperson phoneNumber email
    guid: id! customerId billToCustomerId currencyId paymentTermsId shipmentMethodId
    decimal: discountAmount totalAmountExcludingTax! totalTaxAmount! totalAmountIncludingTax!
    date: documentDate postingDate dueDate validUntilDate acceptedDate
    time: sentDate lastModifiedDateTime!
    choice:
      status!: [Draft, Sent, Accepted, Expired]
  salesQuoteLines:
    writes: create update delete
    parent: documentId
    usual: sequence lineType lineObjectNumber description quantity unitOfMeasureCode unitPrice amountExcludingTax
    one: location=locations item=items account=accounts unitOfMeasure=unitsOfMeasure itemVariant=itemVariants
    many: dimensionSetLines
    text: lineObjectNumber description description2 unitOfMeasureCode taxCode
    guid: id! documentId! itemId accountId unitOfMeasureId itemVariantId locationId
    decimal: unitPrice quantity discountAmount discountPercent amountExcludingTax! taxPercent! totalTaxAmount!
      amountIncludingTax! netAmount netTaxAmount! netAmountIncludingTax!
    integer: sequence
    boolean: discountAppliedBeforeTax!
    choice:
      lineType: [Comment, Account, Item, Resource, Fixed Asset, Charge]
  salesOrders:
    writes: create update delete
    actions: shipAndInvoice
    usual: number customerNumber customerName orderDate requestedDeliveryDate status fullyShipped
      totalAmountIncludingTax currencyCode
    one: pdfDocument=pdfDocument customer=customers currency=currencies paymentTerm=paymentTerms
      shipmentMethod=shipmentMethods
    many: dimensionSetLines salesOrderLines attachments documentAttachments
    text: number+ externalDocumentNumber customerNumber customerName! billToName! billToCustomerNumber shipToName
      shipToContact sellToAddressLine1 sellToAddressLine2 sellToCity sellToCountry sellToState sellToPostCode
      billToAddressLine1! billToAddressLine2! billToCity! billToCountry! billToState! billToPostCode! shipToAddressLine1
      shipToAddressLine2 shipToCity shipToCountry shipToState shipToPostCode shortcutDimension1Code
      shortcutDimension2Code currencyCode salesperson phoneNumber email
    guid: id! customerId billToCustomerId currencyId paymentTermsId shipmentMethodId
    decimal: discountAmount totalAmountExcludingTax! totalTaxAmount! totalAmountIncludingTax!
    boolean: pricesIncludeTax partialShipping discountAppliedBeforeTax! fullyShipped
    date: orderDate postingDate requestedDeliveryDate
    time: lastModifiedDateTime!
    choice:
      status!: [Draft, In Review, Open]
  salesOrderLines:
    writes: create update delete
    parent: documentId
    usual: sequence lineType lineObjectNumber description quantity unitOfMeasureCode unitPrice amountExcludingTax
      shippedQuantity
    one: location=locations item=items account=accounts unitOfMeasure=unitsOfMeasure itemVariant=itemVariants
    many: dimensionSetLines
    text: lineObjectNumber description description2 unitOfMeasureCode taxCode
    guid: id! documentId! itemId accountId unitOfMeasureId itemVariantId locationId
    decimal: quantity unitPrice discountAmount discountPercent amountExcludingTax! taxPercent! totalTaxAmount!
      amountIncludingTax! invoiceDiscountAllocation! netAmount! netTaxAmount! netAmountIncludingTax! shippedQuantity
      invoicedQuantity invoiceQuantity shipQuantity
    integer: sequence
    boolean: discountAppliedBeforeTax!
    date: shipmentDate
    choice:
      lineType: [Comment, Account, Item, Resource, Fixed Asset, Charge]
  salesInvoices:
    writes: create update delete
    actions: post postAndSend send cancel cancelAndSend makeCorrectiveCreditMemo
    usual: number customerNumber customerName invoiceDate dueDate status totalAmountIncludingTax remainingAmount
      currencyCode
    one: pdfDocument=pdfDocument customer=customers currency=currencies paymentTerm=paymentTerms
      shipmentMethod=shipmentMethods
    many: dimensionSetLines salesInvoiceLines attachments documentAttachments
    text: number+ externalDocumentNumber customerPurchaseOrderReference customerNumber customerName! billToName!
      billToCustomerNumber shipToName shipToContact sellToAddressLine1 sellToAddressLine2 sellToCity sellToCountry
      sellToState sellToPostCode billToAddressLine1! billToAddressLine2! billToCity! billToCountry! billToState!
      billToPostCode! shipToAddressLine1 shipToAddressLine2 shipToCity shipToCountry shipToState shipToPostCode
      shortcutDimension1Code shortcutDimension2Code currencyCode orderNumber! salesperson disputeStatus phoneNumber
      email
    guid: id! customerId billToCustomerId currencyId orderId! paymentTermsId shipmentMethodId disputeStatusId
    decimal: remainingAmount! discountAmount totalAmountExcludingTax! totalTaxAmount! totalAmountIncludingTax!
    boolean: pricesIncludeTax! discountAppliedBeforeTax!
    date: invoiceDate postingDate dueDate promisedPayDate
    time: lastModifiedDateTime!
    choice:
      status!: [Draft, In Review, Open, Paid, Canceled, Corrective]
  salesInvoiceLines:
    writes: create update delete
    parent: documentId
    usual: sequence lineType lineObjectNumber description quantity unitOfMeasureCode unitPrice amountExcludingTax
    one: location=locations item=items account=accounts unitOfMeasure=unitsOfMeasure itemVariant=itemVariants
    many: dimensionSetLines
    text: lineObjectNumber description description2 unitOfMeasureCode taxCode
    guid: id! documentId! itemId accountId unitOfMeasureId itemVariantId locationId
    decimal: quantity unitPrice discountAmount discountPercent amountExcludingTax! taxPercent! totalTaxAmount!
      amountIncludingTax! invoiceDiscountAllocation! netAmount! netTaxAmount! netAmountIncludingTax!
    integer: sequence
    boolean: discountAppliedBeforeTax!
    date: shipmentDate
    choice:
      lineType: [Comment, Account, Item, Resource, Fixed Asset, Charge]
  salesCreditMemos:
    writes: create update delete
    actions: post postAndSend send cancel cancelAndSend
    usual: number customerNumber customerName creditMemoDate invoiceNumber status totalAmountIncludingTax currencyCode
    one: pdfDocument=pdfDocument customer=customers currency=currencies paymentTerm=paymentTerms
      shipmentMethod=shipmentMethods customerReturnReason=customerReturnReasons
    many: dimensionSetLines salesCreditMemoLines attachments documentAttachments
    text: number+ externalDocumentNumber customerNumber customerName! billToName! billToCustomerNumber
      sellToAddressLine1 sellToAddressLine2 sellToCity sellToCountry sellToState sellToPostCode billToAddressLine1
      billToAddressLine2 billToCity billToCountry billToState billToPostCode shortcutDimension1Code
      shortcutDimension2Code currencyCode salesperson invoiceNumber phoneNumber email
    guid: id! customerId billToCustomerId currencyId paymentTermsId shipmentMethodId invoiceId customerReturnReasonId
    decimal: discountAmount totalAmountExcludingTax! totalTaxAmount! totalAmountIncludingTax!
    boolean: pricesIncludeTax! discountAppliedBeforeTax!
    date: creditMemoDate postingDate dueDate
    time: lastModifiedDateTime!
    choice:
      status!: [Draft, In Review, Open, Paid, Canceled, Corrective]
  salesCreditMemoLines:
    writes: create update delete
    parent: documentId
    usual: sequence lineType lineObjectNumber description quantity unitOfMeasureCode unitPrice amountExcludingTax
    one: location=locations item=items account=accounts unitOfMeasure=unitsOfMeasure itemVariant=itemVariants
    many: dimensionSetLines
    text: lineObjectNumber description description2 unitOfMeasureCode taxCode
    guid: id! documentId! itemId accountId unitOfMeasureId itemVariantId locationId
    decimal: unitPrice quantity discountAmount discountPercent amountExcludingTax! taxPercent! totalTaxAmount!
      amountIncludingTax! invoiceDiscountAllocation! netAmount! netTaxAmount! netAmountIncludingTax!
    integer: sequence
    boolean: discountAppliedBeforeTax!
    date: shipmentDate
    choice:
      lineType: [Comment, Account, Item, Resource, Fixed Asset, Charge]
  salesShipments:
    usual: number customerNumber customerName postingDate orderNumber
    one: pdfDocument=pdfDocument customer=customers
    many: salesShipmentLines attachments documentAttachments dimensionSetLines
    text: number externalDocumentNumber customerPurchaseOrderReference customerNumber customerName billToName
      billToCustomerNumber shipToName shipToContact sellToAddressLine1 sellToAddressLine2 sellToCity sellToCountry
      sellToState sellToPostCode billToAddressLine1 billToAddressLine2 billToCity billToCountry billToState
      billToPostCode shipToAddressLine1 shipToAddressLine2 shipToCity shipToCountry shipToState shipToPostCode
      currencyCode orderNumber paymentTermsCode shipmentMethodCode salesperson phoneNumber email
    guid: id customerId billToCustomerId
    boolean: pricesIncludeTax
    date: invoiceDate postingDate dueDate
    time: lastModifiedDateTime
  salesShipmentLines:
    parent: documentId
    usual: sequence lineType lineObjectNumber description quantity unitOfMeasureCode
    many: dimensionSetLines
    text: documentNo lineObjectNumber description description2 unitOfMeasureCode
    guid: id documentId
    decimal: unitPrice quantity discountPercent taxPercent
    integer: sequence
    date: shipmentDate
    choice:
      lineType: []
  customerReturnReasons:
    writes: create update delete
    usual: code description
    text: code description
    guid: id!
    time: lastModifiedDateTime!
  disputeStatus:
    writes: create update delete
    usual: code displayName
    text: code displayName
    guid: id!

bc_customers:
  customers:
    writes: create update delete
    usual: number displayName city country phoneNumber email balanceDue creditLimit blocked
    one: customerFinancialDetail=customerFinancialDetails picture=pictures
      agedAccountsReceivable=agedAccountsReceivables currency=currencies paymentTerm=paymentTerms
      shipmentMethod=shipmentMethods paymentMethod=paymentMethods
    many: defaultDimensions contactsInformation documentAttachments
    text: number displayName addressLine1 addressLine2 city state country postalCode phoneNumber email website
      salespersonCode taxAreaDisplayName! taxRegistrationNumber currencyCode
    guid: id! taxAreaId currencyId paymentTermsId shipmentMethodId paymentMethodId
    decimal: balanceDue! creditLimit
    boolean: taxLiable
    time: lastModifiedDateTime!
    choice:
      type: [Company, Person]
      blocked: [Ship, Invoice, All]
  customerFinancialDetails:
    usual: number balance totalSalesExcludingTax overdueAmount
    one: customer=customers
    text: number
    guid: id
    decimal: balance totalSalesExcludingTax overdueAmount
    time: lastModifiedDateTime
  customerSales:
    text: customerNumber name
    guid: customerId
    decimal: totalSalesAmount
    date: dateFilter_FilterOnly
  agedAccountsReceivables:
    key: customerId
    one: customer=customers
    text: customerNumber name currencyCode period1Label period2Label period3Label periodLengthFilter
    guid: customerId
    decimal: balanceDue currentAmount period1Amount period2Amount period3Amount
    date: agedAsOfDate
  customerContacts:
    writes: update delete
    one: pdfDocument=pdfDocument
    text: email firstName lastName professionalTitle customerName! primaryPhoneNumber
    guid: id! customerId
  contacts:
    writes: create update delete
    usual: number displayName type companyName phoneNumber email
    one: picture=pictures
    text: number displayName jobTitle companyNumber companyName addressLine1 addressLine2 city state country postalCode
      phoneNumber mobilePhoneNumber email website searchName taxRegistrationNumber
    guid: id!
    boolean: privacyBlocked
    date: lastInteractionDate!
    time: lastModifiedDateTime!
    choice:
      type: [Company, Person]
      contactBusinessRelation: []
  opportunities:
    writes: create update delete
    usual: number description contactName status estimatedValue estimatedClosingDate
    text: number contactNumber contactName! contactCompanyName! salespersonCode description
    guid: id!
    decimal: calculatedCurrentValue! chancesOfSuccessPrc! completedPrc! estimatedValue!
    boolean: closed!
    date: creationDate! dateClosed! estimatedClosingDate!
    time: systemCreatedAt! lastModifiedDateTime!
    choice:
      status!: []
  salespeoplePurchasers:
    writes: create update delete
    usual: code displayName email
    text: code displayName email email2 phoneNo jobTitle
    guid: id!
    decimal: commisionPercent
    boolean: privacyBlocked blocked
    time: lastModifiedDateTime!
  shipmentMethods:
    writes: create update delete
    usual: code displayName
    text: code displayName
    guid: id!
    time: lastModifiedDateTime!

bc_purchases:
  purchaseOrders:
    writes: create update delete
    actions: receiveAndInvoice
    usual: number vendorNumber vendorName orderDate requestedReceiptDate status fullyReceived totalAmountIncludingTax
      currencyCode
    one: pdfDocument=pdfDocument vendor=vendors currency=currencies paymentTerm=paymentTerms
      shipmentMethod=shipmentMethods
    many: purchaseOrderLines attachments dimensionSetLines documentAttachments
    text: number+ vendorNumber vendorName! payToName! payToVendorNumber shipToName shipToContact buyFromAddressLine1
      buyFromAddressLine2 buyFromCity buyFromCountry buyFromState buyFromPostCode payToAddressLine1! payToAddressLine2!
      payToCity! payToCountry! payToState! payToPostCode! shipToAddressLine1 shipToAddressLine2 shipToCity shipToCountry
      shipToState shipToPostCode shortcutDimension1Code shortcutDimension2Code currencyCode purchaser
    guid: id! vendorId payToVendorId currencyId paymentTermsId shipmentMethodId
    decimal: discountAmount totalAmountExcludingTax! totalTaxAmount! totalAmountIncludingTax!
    boolean: pricesIncludeTax discountAppliedBeforeTax! fullyReceived
    date: orderDate postingDate requestedReceiptDate
    time: lastModifiedDateTime!
    choice:
      status!: [Draft, In Review, Open]
  purchaseOrderLines:
    writes: create update delete
    parent: documentId
    usual: sequence lineType lineObjectNumber description quantity unitOfMeasureCode directUnitCost amountExcludingTax
      receivedQuantity
    one: location=locations item=items account=accounts unitOfMeasure=unitsOfMeasure itemVariant=itemVariants
    many: dimensionSetLines
    text: lineObjectNumber description description2 unitOfMeasureCode taxCode
    guid: id! documentId! itemId accountId unitOfMeasureId itemVariantId locationId
    decimal: quantity directUnitCost discountAmount discountPercent amountExcludingTax! taxPercent! totalTaxAmount!
      amountIncludingTax! invoiceDiscountAllocation! netAmount! netTaxAmount! netAmountIncludingTax! receivedQuantity
      invoicedQuantity invoiceQuantity receiveQuantity
    integer: sequence
    boolean: discountAppliedBeforeTax!
    date: expectedReceiptDate
    choice:
      lineType: [Comment, Account, Item, Resource, Fixed Asset, Charge]
  purchaseInvoices:
    writes: create update delete
    actions: post
    usual: number vendorNumber vendorName vendorInvoiceNumber invoiceDate dueDate status totalAmountIncludingTax
      currencyCode
    one: pdfDocument=pdfDocument vendor=vendors currency=currencies
    many: dimensionSetLines purchaseInvoiceLines attachments documentAttachments
    text: number+ vendorInvoiceNumber vendorNumber vendorName! payToName! payToContact! payToVendorNumber shipToName
      shipToContact buyFromAddressLine1 buyFromAddressLine2 buyFromCity buyFromCountry buyFromState buyFromPostCode
      shipToAddressLine1 shipToAddressLine2 shipToCity shipToCountry shipToState shipToPostCode payToAddressLine1!
      payToAddressLine2! payToCity! payToCountry! payToState! payToPostCode! shortcutDimension1Code
      shortcutDimension2Code currencyCode orderNumber! purchaser
    guid: id! vendorId payToVendorId currencyId orderId!
    decimal: discountAmount totalAmountExcludingTax! totalTaxAmount! totalAmountIncludingTax!
    boolean: pricesIncludeTax discountAppliedBeforeTax!
    date: postingDate invoiceDate dueDate
    time: lastModifiedDateTime!
    choice:
      status!: [Draft, In Review, Open, Paid, Canceled, Corrective]
  purchaseInvoiceLines:
    writes: create update delete
    parent: documentId
    usual: sequence lineType lineObjectNumber description quantity unitOfMeasureCode unitCost amountExcludingTax
    one: location=locations item=items account=accounts unitOfMeasure=unitsOfMeasure itemVariant=itemVariants
    many: dimensionSetLines
    text: lineObjectNumber description description2 unitOfMeasureCode taxCode
    guid: id! documentId! itemId accountId unitOfMeasureId itemVariantId locationId
    decimal: unitCost quantity discountAmount discountPercent amountExcludingTax taxPercent! totalTaxAmount!
      amountIncludingTax invoiceDiscountAllocation netAmount netTaxAmount netAmountIncludingTax
    integer: sequence
    boolean: discountAppliedBeforeTax!
    date: expectedReceiptDate
    choice:
      lineType: [Comment, Account, Item, Resource, Fixed Asset, Charge]
  purchaseCreditMemos:
    writes: create update delete
    actions: post cancel
    usual: number vendorNumber vendorName creditMemoDate status totalAmountIncludingTax currencyCode
    one: pdfDocument=pdfDocument vendor=vendors currency=currencies paymentTerm=paymentTerms
      shipmentMethod=shipmentMethods
    many: dimensionSetLines purchaseCreditMemoLines attachments documentAttachments
    text: number+ vendorNumber vendorName! vendorCreditMemoNumber payToVendorNumber payToName! buyFromAddressLine1
      buyFromAddressLine2 buyFromCity buyFromCountry buyFromState buyFromPostCode payToAddressLine1 payToAddressLine2
      payToCity payToCountry payToState payToPostCode shortcutDimension1Code shortcutDimension2Code currencyCode
      purchaser invoiceNumber
    guid: id! vendorId payToVendorId currencyId paymentTermsId shipmentMethodId invoiceId vendorReturnReasonId
    decimal: discountAmount totalAmountExcludingTax! totalTaxAmount! totalAmountIncludingTax!
    boolean: pricesIncludeTax! discountAppliedBeforeTax!
    date: creditMemoDate postingDate dueDate
    time: lastModifiedDateTime!
    choice:
      status!: [Draft, In Review, Open, Paid, Canceled, Corrective]
  purchaseCreditMemoLines:
    writes: create update delete
    parent: documentId
    usual: sequence lineType lineObjectNumber description quantity unitOfMeasureCode unitCost amountExcludingTax
    one: location=locations item=items account=accounts unitOfMeasure=unitsOfMeasure itemVariant=itemVariants
    many: dimensionSetLines
    text: lineObjectNumber description unitOfMeasureCode taxCode
    guid: id! documentId! itemId accountId unitOfMeasureId itemVariantId locationId
    decimal: unitCost quantity discountAmount discountPercent amountExcludingTax! taxPercent! totalTaxAmount!
      amountIncludingTax! invoiceDiscountAllocation! netAmount! netTaxAmount! netAmountIncludingTax!
    integer: sequence
    boolean: discountAppliedBeforeTax!
    choice:
      lineType: [Comment, Account, Item, Resource, Fixed Asset, Charge]
  purchaseReceipts:
    usual: number vendorNumber vendorName postingDate orderNumber
    one: pdfDocument=pdfDocument
    many: purchaseReceiptLines dimensionSetLines attachments documentAttachments
    text: number vendorNumber vendorName payToName payToContact payToVendorNumber shipToName shipToContact
      buyFromAddressLine1 buyFromAddressLine2 buyFromCity buyFromCountry buyFromState buyFromPostCode shipToAddressLine1
      shipToAddressLine2 shipToCity shipToCountry shipToState shipToPostCode payToAddressLine1 payToAddressLine2
      payToCity payToCountry payToState payToPostCode currencyCode orderNumber
    guid: id
    date: invoiceDate postingDate dueDate
    time: lastModifiedDateTime
  purchaseReceiptLines:
    parent: documentId
    usual: sequence lineType lineObjectNumber description quantity unitOfMeasureCode
    many: dimensionSetLines
    text: lineObjectNumber description description2 unitOfMeasureCode
    guid: id documentId
    decimal: unitCost quantity discountPercent taxPercent
    integer: sequence
    date: expectedReceiptDate
    choice:
      lineType: []

bc_vendors:
  vendors:
    writes: create update delete
    usual: number displayName city country phoneNumber email balance blocked
    one: picture=pictures agedAccountsPayable=agedAccountsPayables currency=currencies paymentTerm=paymentTerms
      paymentMethod=paymentMethods
    many: defaultDimensions contactsInformation documentAttachments
    text: number displayName addressLine1 addressLine2 city state country postalCode phoneNumber email website
      taxRegistrationNumber currencyCode irs1099Code
    guid: id! currencyId paymentTermsId paymentMethodId
    decimal: balance
    boolean: taxLiable
    time: lastModifiedDateTime!
    choice:
      blocked: [Payment, All]
  vendorPurchases:
    text: vendorNumber name
    guid: vendorId
    decimal: totalPurchaseAmount
    date: dateFilter_FilterOnly
  agedAccountsPayables:
    key: vendorId
    one: vendor=vendors
    text: vendorNumber name currencyCode periodLengthFilter
    guid: vendorId
    decimal: balanceDue currentAmount period1Amount period2Amount period3Amount
    date: agedAsOfDate

bc_payments:
  customerPaymentJournals:
    writes: create update delete
    usual: code displayName
    many: customerPayments
    text: code displayName balancingAccountNumber!
    guid: id! balancingAccountId
    time: lastModifiedDateTime!
  customerPayments:
    writes: create update delete
    parent: journalId
    usual: documentNumber customerNumber postingDate amount appliesToInvoiceNumber description
    one: customer=customers
    many: dimensionSetLines
    text: journalDisplayName customerNumber documentNumber externalDocumentNumber appliesToInvoiceNumber description
      comment
    guid: id! journalId! customerId appliesToInvoiceId
    decimal: amount
    integer: lineNumber
    date: postingDate
    time: lastModifiedDateTime!
  vendorPaymentJournals:
    writes: create update delete
    usual: code displayName
    many: vendorPayments
    text: code displayName balancingAccountNumber!
    guid: id! balancingAccountId
    time: lastModifiedDateTime!
  vendorPayments:
    writes: create update delete
    parent: journalId
    usual: documentNumber vendorNumber postingDate amount appliesToInvoiceNumber description
    one: vendor=vendors
    many: dimensionSetLines applyVendorEntries
    text: journalDisplayName vendorNumber documentNumber externalDocumentNumber appliesToInvoiceNumber description
      comment
    guid: id! journalId! vendorId appliesToInvoiceId
    decimal: amount
    integer: lineNumber
    date: postingDate
    time: lastModifiedDateTime!
  applyVendorEntries:
    writes: update
    parent: ""
    usual: documentNumber documentType vendorNumber postingDate remainingAmount applied
    text: appliesToId! documentNumber! externalDocumentNumber! vendorNumber! vendorName! description!
    guid: id!
    decimal: remainingAmount!
    boolean: applied
    date: postingDate!
    time: lastModifiedDateTime!
    choice:
      documentType!: [Payment, Invoice, Credit Memo, Finance Charge Memo, Reminder, Refund]
  journals:
    writes: create update delete
    actions: post
    usual: code displayName
    many: journalLines
    text: code displayName templateDisplayName balancingAccountNumber!
    guid: id! balancingAccountId
    time: lastModifiedDateTime!
  journalLines:
    writes: create update delete
    parent: journalId
    usual: documentNumber postingDate accountType accountNumber amount description balancingAccountNumber
    one: account=accounts
    many: attachments dimensionSetLines
    text: journalDisplayName accountNumber documentNumber externalDocumentNumber description comment taxCode
      balancingAccountNumber
    guid: id! journalId! accountId balancingAccountId
    decimal: amount
    integer: lineNumber
    date: postingDate
    time: lastModifiedDateTime!
    choice:
      accountType: [G/L Account, Customer, Vendor, Bank Account, Fixed Asset, IC Partner, Employee]
      balanceAccountType: [G/L Account, Customer, Vendor, Bank Account, Fixed Asset, IC Partner, Employee]
  bankAccounts:
    writes: create update delete
    usual: number displayName currencyCode blocked
    text: number displayName bankAccountNumber currencyCode iban
    guid: id! currencyId
    boolean: blocked intercompanyEnabled
    time: lastModifiedDateTime!
  paymentTerms:
    writes: create update delete
    usual: code displayName dueDateCalculation
    text: code displayName dueDateCalculation discountDateCalculation
    guid: id!
    decimal: discountPercent
    boolean: calculateDiscountOnCreditMemos
    time: lastModifiedDateTime!
  paymentMethods:
    writes: create update delete
    usual: code displayName
    text: code displayName
    guid: id!
    time: lastModifiedDateTime!

bc_finance:
  accounts:
    usual: number displayName category accountType netChange blocked
    text: number displayName subCategory consolidationTranslationMethod consolidationDebitAccount
      consolidationCreditAccount
    guid: id
    decimal: netChange
    boolean: blocked directPosting excludeFromConsolidation
    time: lastModifiedDateTime
    choice:
      category: [Assets, Liabilities, Equity, Income, Cost of Goods Sold, Expense]
      accountType: [Posting, Heading, Total, Begin Total, End Total]
  generalLedgerEntries:
    usual: entryNumber postingDate documentNumber accountNumber description debitAmount creditAmount
    one: account=accounts
    many: attachments dimensionSetLines
    text: documentNumber accountNumber description
    guid: id accountId
    decimal: debitAmount creditAmount additionalCurrencyDebitAmount additionalCurrencyCreditAmount
    integer: entryNumber
    date: postingDate
    time: lastModifiedDateTime
    choice:
      documentType: [Payment, Invoice, Credit Memo, Finance Charge Memo, Reminder, Refund]
  trialBalances:
    one: account=accounts
    text: number display totalDebit totalCredit balanceAtDateDebit balanceAtDateCredit
    guid: accountId
    date: dateFilter
    choice:
      accountType: [Posting, Heading, Total, Begin Total, End Total]
  balanceSheets:
    usual: display balance lineType dateFilter
    text: display lineType
    guid: id
    decimal: balance
    integer: lineNumber indentation
    date: dateFilter
  incomeStatements:
    usual: display netChange lineType dateFilter
    text: display lineType
    guid: id
    decimal: netChange
    integer: lineNumber indentation
    date: dateFilter
  cashFlowStatements:
    usual: display netChange lineType dateFilter
    text: display lineType
    guid: id
    decimal: netChange
    integer: lineNumber indentation
    date: dateFilter
  retainedEarningsStatements:
    usual: display netChange lineType dateFilter
    text: display lineType
    guid: id
    decimal: netChange
    integer: lineNumber indentation
    date: dateFilter
  accountingPeriods:
    usual: name startingDate newFiscalYear closed
    text: name
    guid: id
    boolean: newFiscalYear closed dateLocked
    date: startingDate
    time: lastModifiedDateTime
  currencies:
    writes: create update delete
    usual: code displayName symbol
    text: code displayName symbol amountDecimalPlaces
    guid: id!
    decimal: amountRoundingPrecision
    time: lastModifiedDateTime!
  currencyExchangeRates:
    usual: currencyCode startingDate exchangeRateAmount relationalExchangeRateAmount
    text: currencyCode relationalCurrencyCode
    guid: id
    decimal: exchangeRateAmount relationalExchangeRateAmount
    date: startingDate
    time: lastModifiedDateTime
  taxAreas:
    writes: create update delete
    usual: code displayName
    text: code displayName
    guid: id!
    time: lastModifiedDateTime!
    choice:
      taxType!: [Sales Tax, VAT]
  taxGroups:
    writes: create update delete
    usual: code displayName
    text: code displayName
    guid: id!
    time: lastModifiedDateTime!
    choice:
      taxType!: [Sales Tax, VAT]
  generalProductPostingGroups:
    usual: code description
    text: code description defaultVATProductPostingGroup
    guid: id
    boolean: autoInsertDefault
    time: lastModifiedDateTime
  dimensions:
    usual: code displayName
    many: dimensionValues
    text: code displayName consolidationCode
    guid: id
    time: lastModifiedDateTime
  dimensionValues:
    usual: code displayName
    text: code displayName consolidationCode
    guid: id dimensionId
    time: lastModifiedDateTime
  fixedAssets:
    writes: create update delete
    usual: number displayName classCode fixedAssetLocationCode blocked
    one: fixedAssetLocation=fixedAssetLocations employee=employees
    text: number displayName fixedAssetLocationCode classCode subclassCode serialNumber employeeNumber
    guid: id! fixedAssetLocationId employeeId
    boolean: blocked underMaintenance
    time: lastModifiedDateTime!
  fixedAssetLocations:
    writes: create update delete
    usual: code displayName
    text: code displayName
    guid: id!
    time: lastModifiedDateTime!
  countriesRegions:
    writes: create update delete
    usual: code displayName
    text: code displayName
    guid: id!
    time: lastModifiedDateTime!
    choice:
      addressFormat: []
  companyInformation:
    writes: update
    text: displayName addressLine1 addressLine2 city state country postalCode phoneNumber faxNumber email website
      taxRegistrationNumber currencyCode! industry experience
    guid: id!
    date: currentFiscalYearStartDate!
    time: lastModifiedDateTime!
    file: picture!
  generalLedgerSetup:
    text: additionalReportingCurrency localCurrencyCode localCurrencySymbol shortcutDimension1Code
      shortcutDimension2Code shortcutDimension3Code shortcutDimension4Code shortcutDimension5Code shortcutDimension6Code
      shortcutDimension7Code shortcutDimension8Code
    guid: id
    boolean: allowQueryFromConsolidation
    date: allowPostingFrom allowPostingTo
    time: lastModifiedDateTime
  jobQueueEntries:
    actions: restart
    usual: description objectCaptionToRun status earliestStartDateTime errorMessage
    many: jobQueueLogEntries
    text: userId objectTypeToRun objectCaptionToRun status recordIdToProcess parameterString startingTime endingTime
      nextRunDateFormula description jobQueueCategoryCode errorMessage printerName jobTimeOut
    guid: id jobQueueEntryId systemTaskId
    integer: objectIdToRun maxNumberAttemptsToRun numberOfAttemptsToRun numberOfMinutesBetweenRuns userSessionId
      userServiceInstanceId userLanguageId rerunDelay
    boolean: recurringJob runOnMonday runOnTuesday runOnWednesday runOnThursday runOnFridays runOnSaturdays runOnSundays
      runInUserSession notifyOnSuccess reportRequestPageOptions scheduled manualRecurrence
    time: lastReadyState expirationDateTime earliestStartDateTime referenceStartingTime userSessionStarted
      lastModifiedDateTime
    choice:
      reportOutputType: []
      priorityWithinCategory: []
  jobQueueLogEntries:
    usual: description status startDateTime endDateTime errorMessage
    text: userId objectTypeToRun status description errorMessage jobQueueCategoryCode parameterString
    guid: id jobQueueEntryId systemTaskId
    integer: objectIdToRun userSessionId userServiceInstanceId
    time: startDateTime endDateTime lastModifiedDateTime
    file: errorCallStack

bc_items:
  items:
    writes: create update delete
    usual: number displayName type itemCategoryCode inventory unitPrice baseUnitOfMeasureCode blocked
    one: inventoryPostingGroup=inventoryPostingGroups generalProductPostingGroup=generalProductPostingGroups
      unitOfMeasure=unitsOfMeasure picture=pictures itemCategory=itemCategories
    many: defaultDimensions itemVariants documentAttachments
    text: number displayName displayName2 itemCategoryCode gtin taxGroupCode baseUnitOfMeasureCode
      generalProductPostingGroupCode inventoryPostingGroupCode
    guid: id! itemCategoryId taxGroupId baseUnitOfMeasureId generalProductPostingGroupId inventoryPostingGroupId
    decimal: inventory unitPrice unitCost
    boolean: blocked priceIncludesTax
    time: lastModifiedDateTime!
    choice:
      type: [Inventory, Service, Non-Inventory]
  itemVariants:
    writes: create update delete
    usual: code itemNumber description
    one: picture=pictures item=items
    text: code itemNumber description
    guid: id! itemId
    time: lastModifiedDateTime!
  itemCategories:
    writes: create update delete
    usual: code displayName
    text: code displayName
    guid: id!
    time: lastModifiedDateTime!
  unitsOfMeasure:
    writes: create update delete
    usual: code displayName
    text: code displayName internationalStandardCode symbol
    guid: id!
    time: lastModifiedDateTime!

bc_inventory:
  itemLedgerEntries:
    usual: entryNumber itemNumber postingDate entryType documentNumber quantity
    text: itemNumber sourceNumber documentNumber description
    guid: id
    decimal: quantity salesAmountActual costAmountActual
    integer: entryNumber
    date: postingDate
    time: lastModifiedDateTime
    choice:
      entryType: []
      sourceType: []
      documentType: []
  locations:
    writes: create update delete
    usual: code displayName city
    text: code displayName contact addressLine1 addressLine2 city state country postalCode phoneNumber email website
    guid: id!
    time: lastModifiedDateTime!
  inventoryPostingGroups:
    usual: code description
    text: code description
    guid: id
    time: lastModifiedDateTime

bc_projects:
  projects:
    writes: create update delete
    usual: number displayName
    one: pdfDocument=pdfDocument
    many: documentAttachments
    text: number displayName
    guid: id!
    time: lastModifiedDateTime!

bc_employees:
  employees:
    writes: create update delete
    usual: number displayName jobTitle email status
    one: picture=pictures
    many: defaultDimensions timeRegistrationEntries documentAttachments
    text: number displayName! givenName middleName surname jobTitle addressLine1 addressLine2 city state country
      postalCode phoneNumber mobilePhone email personalEmail statisticsGroupCode bankBranchNumber bankAccountNumber iban
    guid: id!
    date: employmentDate terminationDate birthDate
    time: lastModifiedDateTime!
    choice:
      status: [Active, Inactive, Terminated]
  timeRegistrationEntries:
    writes: create update delete
    usual: employeeNumber date quantity unitOfMeasureCode jobNumber status
    one: employee=employees
    many: dimensionSetLines
    text: employeeNumber jobNumber jobTaskNumber absence! unitOfMeasureCode!
    guid: employeeId jobId unitOfMeasureId! id!
    decimal: quantity
    integer: lineNumber!
    date: date
    time: lastModfiedDateTime!
    choice:
      status!: [Open, Submitted, Rejected, Approved]

shared:
  attachments:
    writes: create update delete
    parent: parentId
    usual: fileName byteSize
    text: fileName
    guid: id! parentId!
    integer: byteSize
    time: lastModifiedDateTime!
    file: attachmentContent!
    choice:
      parentType!: []
  documentAttachments:
    writes: create update delete
    parent: parentId
    usual: fileName byteSize
    text: fileName
    guid: id! parentId!
    integer: byteSize! lineNumber
    boolean: documentFlowSales documentFlowPurchase
    time: lastModifiedDateTime!
    file: attachmentContent
    choice:
      parentType!: []
  pdfDocument:
    parent: parentId
    guid: id parentId
    file: pdfDocumentContent
    choice:
      parentType: []
  pictures:
    writes: update delete
    parent: ""
    text: contentType!
    guid: id!
    integer: width! height!
    file: pictureContent!
    choice:
      parentType!: []
  dimensionSetLines:
    writes: create update delete
    parent: parentId
    usual: code valueCode valueDisplayName
    text: code displayName valueCode valueConsolidationCode! valueDisplayName
    guid: id! parentId! valueId
    choice:
      parentType!: []
  defaultDimensions:
    writes: create update delete
    parent: parentId
    usual: dimensionCode dimensionValueCode postingValidation
    one: dimension=dimensions dimensionValue=dimensionValues
    text: dimensionCode! dimensionValueCode!
    guid: id! parentId! dimensionId dimensionValueId
    time: lastModifiedDateTime!
    choice:
      parentType!: []
      postingValidation: []
  contactsInformation:
    parent: relatedId
    one: contact=contacts
    text: contactNumber contactName
    guid: contactId relatedId
    choice:
      contactType: [Company, Person]
      relatedType: []
