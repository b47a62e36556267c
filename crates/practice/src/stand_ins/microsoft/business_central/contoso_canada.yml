# Sample data: a second, invented company in the same environment.

companyInformation:
  - {displayName: Contoso Canada (sample), city: Vancouver, country: CA, currencyCode: CAD}
items:
  - {number: CH-100, displayName: Aster task chair, inventory: 25, unitPrice: 339, unitCost: 201, baseUnitOfMeasureCode: PCS}
customers:
  - {number: C2001, displayName: Coho Vineyard, city: Kelowna, country: CA, email: office@coho.example}
  - {number: C2002, displayName: Blue Yonder Airlines, city: Calgary, country: CA, email: supply@blueyonder.example}
salesOrders:
  - {customerNumber: C2001, orderDate: today-4, requestedDeliveryDate: today+6, status: Open,
     salesOrderLines: [{lineObjectNumber: CH-100, quantity: 5}]}
