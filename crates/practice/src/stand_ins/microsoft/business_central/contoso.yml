# Sample data: an invented wholesaler of office furniture. A record comes after those that it refers to.

companyInformation:
  - {displayName: Contoso (sample), addressLine1: 410 Harbor Way, city: Seattle, state: WA, country: US,
     email: office@contoso.example, currencyCode: USD, industry: Office furniture}
currencies:
  - {code: CAD, displayName: Canadian dollar, symbol: $}
  - {code: EUR, displayName: Euro, symbol: €}
paymentTerms:
  - {code: NET14, displayName: Net 14 days, dueDateCalculation: 14D}
  - {code: NET30, displayName: Net 30 days, dueDateCalculation: 30D}
paymentMethods:
  - {code: BANK, displayName: Bank transfer}
  - {code: CARD, displayName: Credit card}
shipmentMethods:
  - {code: DAP, displayName: Delivered at place}
  - {code: EXW, displayName: Collected by the customer}
unitsOfMeasure:
  - {code: PCS, displayName: Piece}
  - {code: HOUR, displayName: Hour}
itemCategories:
  - {code: CHAIR, displayName: Chairs}
  - {code: DESK, displayName: Desks and tables}
  - {code: STORAGE, displayName: Storage}
  - {code: MISC, displayName: Accessories}
locations:
  - {code: MAIN, displayName: Main warehouse, city: Tacoma, state: WA}
  - {code: EAST, displayName: East warehouse, city: Columbus, state: OH}
bankAccounts:
  - {number: CHECKING, displayName: Operating account}
salespeoplePurchasers:
  - {code: DW, displayName: Daniel Weiss, email: daniel.weiss@contoso.example}
  - {code: SR, displayName: Sofia Rossi, email: sofia.rossi@contoso.example}
  - {code: OH, displayName: Omar Haddad, email: omar.haddad@contoso.example}
dimensions:
  - {code: REGION, displayName: Region, dimensionValues: [{code: EAST, displayName: East}, {code: WEST, displayName: West}]}
accounts:
  - {number: "1010", displayName: Operating account, category: Assets, netChange: 184250}
  - {number: "1200", displayName: Accounts receivable, category: Assets, netChange: 41730}
  - {number: "1400", displayName: Inventory, category: Assets, netChange: 212900}
  - {number: "2100", displayName: Accounts payable, category: Liabilities, netChange: -38410}
  - {number: "2210", displayName: Uninvoiced receipts, category: Liabilities, netChange: -6120}
  - {number: "3000", displayName: Share capital, category: Equity, netChange: -300000}
  - {number: "4000", displayName: Sales of goods, category: Income, netChange: -612400}
  - {number: "5000", displayName: Cost of goods sold, category: Cost of Goods Sold, netChange: 398050}
  - {number: "6100", displayName: Rent, category: Expense, netChange: 120000}
generalLedgerEntries:
  - {entryNumber: 1, accountNumber: "6100", postingDate: today-20, documentNumber: G-0101, description: Warehouse rent, debitAmount: 10000}
  - {entryNumber: 2, accountNumber: "1010", postingDate: today-20, documentNumber: G-0101, description: Warehouse rent, creditAmount: 10000}
incomeStatements:
  - {lineNumber: 10, display: Sales of goods, netChange: 612400, lineType: detail, dateFilter: today}
  - {lineNumber: 20, display: Cost of goods sold, netChange: -398050, lineType: detail, dateFilter: today}
  - {lineNumber: 30, display: Rent, netChange: -120000, lineType: detail, dateFilter: today}
  - {lineNumber: 40, display: Net income, netChange: 94350, lineType: total, dateFilter: today}
journals:
  - code: GENERAL
    displayName: General journal
    journalLines:
      - {lineNumber: 10000, documentNumber: G-0102, accountNumber: "1400", balancingAccountNumber: "2210", amount: 2480, description: Accrue uninvoiced receipts}

items:
  - {number: CH-100, displayName: Aster task chair, itemCategoryCode: CHAIR, inventory: 142, unitPrice: 249, unitCost: 148, baseUnitOfMeasureCode: PCS}
  - {number: CH-200, displayName: Alder executive chair, itemCategoryCode: CHAIR, inventory: 36, unitPrice: 590, unitCost: 362, baseUnitOfMeasureCode: PCS}
  - {number: CH-300, displayName: Wren stacking chair, itemCategoryCode: CHAIR, inventory: 310, unitPrice: 89, unitCost: 47.5, baseUnitOfMeasureCode: PCS}
  - {number: DK-100, displayName: Linden desk 140 cm, itemCategoryCode: DESK, inventory: 58, unitPrice: 420, unitCost: 255, baseUnitOfMeasureCode: PCS}
  - {number: DK-200, displayName: Linden standing desk, itemCategoryCode: DESK, inventory: 4, unitPrice: 780, unitCost: 496, baseUnitOfMeasureCode: PCS}
  - {number: MTO-500, displayName: "Boardroom table, made to order", itemCategoryCode: DESK, unitPrice: 3900, unitCost: 2450, baseUnitOfMeasureCode: PCS}
  - {number: ST-100, displayName: Three-drawer pedestal, itemCategoryCode: STORAGE, inventory: 87, unitPrice: 185, unitCost: 104, baseUnitOfMeasureCode: PCS}
  - {number: ST-200, displayName: Tall bookcase, itemCategoryCode: STORAGE, inventory: 23, unitPrice: 310, unitCost: 181, baseUnitOfMeasureCode: PCS}
  - {number: AC-100, displayName: Desk lamp, itemCategoryCode: MISC, inventory: 205, unitPrice: 54.9, unitCost: 26.2, baseUnitOfMeasureCode: PCS}
  - {number: AC-200, displayName: Whiteboard 180 cm, itemCategoryCode: MISC, inventory: 0, unitPrice: 165, unitCost: 92, baseUnitOfMeasureCode: PCS}
  - {number: SV-100, displayName: Assembly on site, type: Service, unitPrice: 75, unitCost: 42, baseUnitOfMeasureCode: HOUR}
itemLedgerEntries:
  - {entryNumber: 1, itemNumber: CH-100, postingDate: today-41, entryType: Purchase, documentNumber: PR-0987, quantity: 120}
  - {entryNumber: 2, itemNumber: DK-200, postingDate: today-33, entryType: Purchase, documentNumber: PR-0991, quantity: 10}
  - {entryNumber: 3, itemNumber: DK-200, postingDate: today-12, entryType: Sale, documentNumber: SS-1001, quantity: -6}
  - {entryNumber: 4, itemNumber: AC-100, postingDate: today-7, entryType: Negative Adjmt., documentNumber: CNT-0030, quantity: -2}

customers:
  - {number: C1001, displayName: Adatum Corporation, city: Atlanta, state: GA, country: US, email: buying@adatum.example, phoneNumber: 404-555-0110, creditLimit: 50000, salespersonCode: DW}
  - {number: C1002, displayName: Northwind Traders, city: Portland, state: OR, country: US, email: office@northwind.example, phoneNumber: 503-555-0142, creditLimit: 30000, salespersonCode: SR}
  - {number: C1003, displayName: Trey Research, city: Chicago, state: IL, country: US, email: facilities@trey.example, phoneNumber: 312-555-0168, creditLimit: 20000, salespersonCode: DW}
  - {number: C1004, displayName: Alpine Ski House, city: Denver, state: CO, country: US, email: admin@alpine.example, creditLimit: 10000, salespersonCode: SR}
  - {number: C1005, displayName: Margie's Travel, city: Austin, state: TX, country: US, email: hello@margies.example, creditLimit: 8000, salespersonCode: SR}
  - {number: C1006, displayName: Woodgrove Bank, city: Boston, state: MA, country: US, email: premises@woodgrove.example, creditLimit: 120000, salespersonCode: DW}
  - {number: C1007, displayName: Tailspin Toys, city: Reno, state: NV, country: US, email: accounts@tailspin.example, blocked: All}
contacts:
  - {displayName: Ruth Calloway, type: Person, companyName: Adatum Corporation, email: ruth@adatum.example}
  - {displayName: Imran Sethi, type: Person, companyName: Woodgrove Bank, email: imran@woodgrove.example}
vendors:
  - {number: V1001, displayName: Proseware Seating, city: Grand Rapids, country: US, email: orders@proseware.example, balance: 21480}
  - {number: V1002, displayName: Wide World Importers, city: Long Beach, country: US, email: sales@wideworld.example, balance: 16930}
  - {number: V1003, displayName: Lamna Woodworks, city: Eugene, country: US, email: shop@lamna.example}
employees:
  - {number: E01, displayName: Jack Murphy, givenName: Jack, surname: Murphy, jobTitle: Warehouse operator,
     timeRegistrationEntries: [{employeeNumber: E01, date: today-1, quantity: 8, unitOfMeasureCode: HOUR}]}
  - {number: E02, displayName: Hannah Kim, givenName: Hannah, surname: Kim, jobTitle: Accountant}
projects:
  - {number: J-010, displayName: Woodgrove Bank head office refit}

salesQuotes:
  - {customerNumber: C1006, documentDate: today-26, validUntilDate: today+4, status: Sent,
     salesQuoteLines: [{lineObjectNumber: DK-200, quantity: 40, discountPercent: 8}, {lineObjectNumber: CH-100, quantity: 40}]}
  - {customerNumber: C1004, documentDate: today-9, validUntilDate: today+21, status: Sent,
     salesQuoteLines: [{lineObjectNumber: CH-300, quantity: 60}]}
  - {customerNumber: C1003, validUntilDate: today+30, salesQuoteLines: [{lineObjectNumber: MTO-500, quantity: 1}]}
salesOrders:
  - {customerNumber: C1001, orderDate: today-19, requestedDeliveryDate: today-3, status: Open, externalDocumentNumber: PO-77310,
     salesOrderLines: [{lineObjectNumber: DK-200, quantity: 12}, {lineObjectNumber: CH-100, quantity: 12, shippedQuantity: 12}],
     documentAttachments: [{fileName: floor-plan.pdf, byteSize: 182044, parentType: Sales Order}]}
  - {customerNumber: C1002, orderDate: today-11, requestedDeliveryDate: today+2, status: Open,
     salesOrderLines: [{lineObjectNumber: ST-100, quantity: 8}, {lineObjectNumber: AC-100, quantity: 8}]}
  - {customerNumber: C1006, orderDate: today-8, requestedDeliveryDate: today+34, status: In Review,
     salesOrderLines: [{lineObjectNumber: MTO-500, quantity: 2}, {lineObjectNumber: CH-200, quantity: 24, discountPercent: 12}]}
  - {customerNumber: C1005, orderDate: today-6, requestedDeliveryDate: today-1, status: Open,
     salesOrderLines: [{lineObjectNumber: AC-200, quantity: 3}]}
  - {customerNumber: C1003, orderDate: today-2, requestedDeliveryDate: today+9, status: Open,
     salesOrderLines: [{lineObjectNumber: DK-100, quantity: 6}, {lineObjectNumber: SV-100, quantity: 4}]}
  - {customerNumber: C1004, requestedDeliveryDate: today+14, salesOrderLines: [{lineObjectNumber: CH-300, quantity: 20}]}
  - {customerNumber: C1001, requestedDeliveryDate: today+10, salesOrderLines: [{lineObjectNumber: ST-200, quantity: 5}]}
salesShipments:
  - {customerNumber: C1002, postingDate: today-12, orderNumber: SO-0994, salesShipmentLines: [{lineObjectNumber: DK-200, quantity: 6}]}
salesInvoices:
  - {customerNumber: C1001, invoiceDate: today-64, postingDate: today-64, dueDate: today-34, status: Paid,
     salesInvoiceLines: [{lineObjectNumber: CH-100, quantity: 30}]}
  - {customerNumber: C1003, invoiceDate: today-52, postingDate: today-52, dueDate: today-22, status: Open,
     salesInvoiceLines: [{lineObjectNumber: CH-200, quantity: 4}, {lineObjectNumber: ST-200, quantity: 2}]}
  - {customerNumber: C1005, invoiceDate: today-36, postingDate: today-36, dueDate: today-6, status: Open,
     salesInvoiceLines: [{lineObjectNumber: DK-100, quantity: 3}]}
  - {customerNumber: C1002, invoiceDate: today-12, postingDate: today-12, dueDate: today+18, status: Open, orderNumber: SO-0994,
     salesInvoiceLines: [{lineObjectNumber: DK-200, quantity: 6}]}
  - {customerNumber: C1006, salesInvoiceLines: [{lineObjectNumber: SV-100, quantity: 16}]}
salesCreditMemos:
  - {customerNumber: C1001, creditMemoDate: today-40, invoiceNumber: SI-1001, status: Paid,
     salesCreditMemoLines: [{lineObjectNumber: CH-100, quantity: 1}]}
purchaseOrders:
  - {vendorNumber: V1002, orderDate: today-15, requestedReceiptDate: today+1, status: Open,
     purchaseOrderLines: [{lineObjectNumber: DK-200, quantity: 30}, {lineObjectNumber: AC-200, quantity: 20}]}
  - {vendorNumber: V1003, orderDate: today-7, requestedReceiptDate: today+30, status: Open,
     purchaseOrderLines: [{lineObjectNumber: MTO-500, quantity: 2}]}
purchaseInvoices:
  - {vendorNumber: V1001, vendorInvoiceNumber: "88213", invoiceDate: today-25, postingDate: today-25, dueDate: today+5, status: Open,
     purchaseInvoiceLines: [{lineObjectNumber: CH-100, quantity: 120}],
     documentAttachments: [{fileName: invoice-88213.pdf, byteSize: 64210, parentType: Purchase Invoice}]}
customerPaymentJournals:
  - {code: RECEIPTS, displayName: Bank receipts,
     customerPayments: [{lineNumber: 10000, customerNumber: C1005, documentNumber: R-0410, amount: -1360.8, appliesToInvoiceNumber: SI-1003}]}
vendorPaymentJournals:
  - {code: WEEKLY, displayName: Weekly payment run}

bins:
  - {code: A-01-01, locationCode: MAIN, zoneCode: PICK}
  - {code: A-01-02, locationCode: MAIN, zoneCode: PICK}
  - {code: B-04-01, locationCode: MAIN, zoneCode: BULK}
  - {code: DOCK-1, locationCode: MAIN, zoneCode: RECEIVE}
warehouseReceipts:
  - {number: WR-0211, locationCode: MAIN, sourceNumber: PO-1001, workDate: today+1,
     warehouseReceiptLines: [{itemNumber: DK-200, binCode: DOCK-1, quantity: 30}, {itemNumber: AC-200, binCode: DOCK-1, quantity: 20}]}
warehouseShipments:
  - {number: WS-0347, locationCode: MAIN, sourceNumber: SO-1002, workDate: today+1,
     warehouseShipmentLines: [{itemNumber: ST-100, quantity: 8}, {itemNumber: AC-100, quantity: 8}]}
putAways:
  - {number: PU-0198, locationCode: MAIN, sourceNumber: WR-0210, workDate: today, assignedTo: Elena Petrova,
     putAwayLines: [{itemNumber: CH-300, binCode: B-04-01, quantity: 100}]}
picks:
  - {number: PK-0502, locationCode: MAIN, sourceNumber: WS-0347, workDate: today, assignedTo: Jack Murphy,
     pickLines: [{itemNumber: ST-100, binCode: A-01-01, quantity: 8}, {itemNumber: AC-100, binCode: A-01-02, quantity: 8}]}
movements:
  - {number: MV-0077, locationCode: MAIN, workDate: today, movementLines: [{itemNumber: CH-100, binCode: A-01-01, quantity: 20}]}
binCounts:
  - {number: CNT-0031, locationCode: MAIN, workDate: today, assignedTo: Jack Murphy,
     binCountLines: [{itemNumber: ST-100, binCode: A-01-01, quantity: 24}, {itemNumber: AC-100, binCode: A-01-02, quantity: 60}]}
