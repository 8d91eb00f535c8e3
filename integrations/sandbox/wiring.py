"""The settings that point the real adapters at a sandbox."""

from pathlib import Path

from integrations.services.chat import SIMULATED_MODEL

MAPPING = Path(__file__).with_name("mapping.yaml")

# Public on purpose: they exercise the adapters' auth, and guard nothing.
CLIENT_ID = "countersign"
CLIENT_SECRET = "sandbox-client-secret"
MODEL_KEY = "sandbox-model-key"


def environment(url: str) -> dict[str, str]:
    """Sets each service's own variables, so that none left in the shell can reach a real vendor."""
    url = url.rstrip("/")
    mapped = ("ORDERS", "REFUNDS", "MESSAGES")
    return {
        **{f"COUNTERSIGN_{service}_BACKEND": "real" for service in (*mapped, "MODEL")},
        **{f"COUNTERSIGN_{service}_MAPPING": str(MAPPING) for service in mapped},
        "COUNTERSIGN_SANDBOX_URL": url,
        "COUNTERSIGN_SANDBOX_CLIENT_ID": CLIENT_ID,
        "COUNTERSIGN_SANDBOX_CLIENT_SECRET": CLIENT_SECRET,
        "COUNTERSIGN_MODEL_URL": f"{url}/v1",
        "COUNTERSIGN_MODEL_KEY": MODEL_KEY,
        "COUNTERSIGN_MODEL_NAME": SIMULATED_MODEL,
    }
