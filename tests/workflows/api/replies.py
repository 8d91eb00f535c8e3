def error(response):
    """The status and code of an error, which must have the one shape."""
    body = response.json()
    assert response.headers["Content-Type"] == "application/json"
    assert body.keys() == {"success", "data", "error"}
    assert body["success"] is False
    assert body["error"].keys() == {"code", "message", "model_suggestion", "retry_allowed", "fields"}
    assert body["error"]["message"]
    return response.status_code, body["error"]["code"]


def refund(order, amount="59.00", reason="It broke."):
    return {"order_id": order, "amount": amount, "reason": reason}
