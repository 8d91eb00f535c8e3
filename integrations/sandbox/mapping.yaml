# The sandbox's order system and message channel, for the REST adapter.
name: Sandbox
simulated: true
base_url_env: COUNTERSIGN_SANDBOX_URL

auth:
  oauth:
    token_path: /oauth/token
    client_id_env: COUNTERSIGN_SANDBOX_CLIENT_ID
    client_secret_env: COUNTERSIGN_SANDBOX_CLIENT_SECRET

money: {units: major}

replies: {code: code, success: [0], message: message}

orders:
  statuses: {PAID: paid, IN_TRANSIT: shipped, SIGNED: delivered, CANCELLED: canceled}
  get_order:
    request: {method: GET, path: /oms/orders/$order_id}
    errors:
      - {code: 1004, means: not_found}
      - {code: 2001, means: refused}
    fields:
      order_id: data.orderId
      customer_id: data.customerId
      currency: data.currency
      paid: data.paidAmount
      refunded: data.refundedAmount
      status: data.orderStatus
      placed_at: data.placedAt
      delivered_at: data.deliveredAt
      biz_type_code: data.bizTypeCode
      tags: data.productTags
      payment_reference: data.paymentId

refunds:
  offer: {look_up: true, landing_seconds: 30}
  statuses: {SUCCESS: applied, PROCESSING: accepted, FAILED: refused, REVERSED: refused}
  refund:
    request:
      method: POST
      path: /oms/refunds
      json: {requestKey: $key, orderId: $order_id, amount: $amount, currency: $currency, reason: $reason}
    errors:
      - {code: 1001, means: refused}
      - {code: 1004, means: not_found}
      - {code: 2001, means: refused}
    fields: {reference: data.refundId, status: data.refundStatus, key: data.requestKey, order_id: data.orderId}
  find_refund:
    request:
      method: GET
      path: /oms/refunds
      query: {requestKey: $key, orderId: $order_id}
    errors:
      - {code: 1005, means: none}
    record: data
    fields: {reference: refundId, status: refundStatus, key: requestKey, order_id: orderId}
  list_refunds:
    request:
      method: GET
      path: /oms/refund-records
      query: {createdFrom: $since, createdBefore: $until, cursor: $cursor}
    records: data.items
    paging: {next_cursor: data.nextCursor, more: data.hasMore}
    fields:
      reference: refundId
      key: requestKey
      order_id: orderId
      amount: amount
      currency: currency
      status: refundStatus
      created_at: createdAt
      changed_at: updatedAt

messages:
  send:
    request:
      method: POST
      path: /im/messages
      json: {requestKey: $key, customerId: $customer_id, text: $text, orderId: $order_id}
    errors:
      - {code: 1001, means: refused}
      - {code: 2001, means: refused}
