export type Delivery = object;
export type Production = object;
export type RollbackResult = object;
