name: small_refund
tool: create_refund
steps:
  - {read: query_order, as: order}
  - {write: create_refund}
