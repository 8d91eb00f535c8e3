from urllib.parse import urlsplit

from celery import Celery
from django.conf import settings

# Without time-outs, a broker that vanishes with its connections open would hang whoever was talking to it.
REDIS = {"socket_timeout": 5, "socket_connect_timeout": 3, "health_check_interval": 5, "ack_emulation": False}
AMQP = {"read_timeout": 5, "write_timeout": 5}
# The memory broker otherwise looks once a second.
MEMORY = {"polling_interval": 0.005}
TRANSPORT_OPTIONS = {"redis": REDIS, "rediss": REDIS, "amqp": AMQP, "amqps": AMQP, "memory": MEMORY}

app = Celery("countersign")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    broker_transport_options=TRANSPORT_OPTIONS[urlsplit(settings.CELERY_BROKER_URL).scheme],
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,
    broker_heartbeat=10,
    # A wake-up is worth nothing after a restart of the broker, so none is written to its disk.
    task_default_delivery_mode="transient",
    # Wake-ups are tiny and return at once, so none should wait behind a prefetch limit.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
)
app.set_default()
