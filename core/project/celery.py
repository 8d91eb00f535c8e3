from celery import Celery
from django.conf import settings

app = Celery("countersign")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    # The memory broker otherwise looks once a second. On Redis this would be the blocking pop's time-out.
    broker_transport_options={"polling_interval": 0.005} if settings.EMBEDDED_BROKER else {},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # Wake-ups are tiny and return at once, so none should wait behind a prefetch limit.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
)
app.set_default()
