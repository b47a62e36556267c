# Sample data: an invented Spanish food distributor.

companyInformation:
  - {displayName: Fabrikam (sample), city: Valencia, country: ES, currencyCode: EUR}
items:
  - {number: ACE-05, displayName: "Aceite de oliva virgen extra, 5 l", inventory: 640, unitPrice: 38.5, unitCost: 29.1, baseUnitOfMeasureCode: UD}
  - {number: ARR-10, displayName: "Arroz bomba, 10 kg", inventory: 210, unitPrice: 46, unitCost: 33.4, baseUnitOfMeasureCode: UD}
customers:
  - {number: C5001, displayName: Hotel Miramar, city: Alicante, country: ES, email: compras@miramar.example}
  - {number: C5002, displayName: Cafetería La Plaza, city: Las Palmas, country: ES, email: pedidos@laplaza.example}
vendors:
  - {number: V5001, displayName: Almazara del Sur, city: Jaén, country: ES}
salesOrders:
  - {customerNumber: C5001, orderDate: today-2, requestedDeliveryDate: today+1, status: Open,
     salesOrderLines: [{lineObjectNumber: ACE-05, quantity: 24}, {lineObjectNumber: ARR-10, quantity: 6}]}
  - {customerNumber: C5002, requestedDeliveryDate: today+5, salesOrderLines: [{lineObjectNumber: ACE-05, quantity: 4}]}
