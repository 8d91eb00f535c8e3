import django.db.models.deletion
import django.utils.timezone
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='HistoricalPause',
            fields=[
                ('tool', models.CharField(db_index=True, max_length=60, verbose_name='tool')),
                ('reason', models.TextField(verbose_name='reason')),
                ('at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='since')),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('by', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'historical pause',
                'verbose_name_plural': 'historical pauses',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Pause',
            fields=[
                ('tool', models.CharField(max_length=60, primary_key=True, serialize=False, verbose_name='tool')),
                ('reason', models.TextField(verbose_name='reason')),
                ('at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='since')),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'pause',
                'verbose_name_plural': 'pauses',
                'permissions': [('pause_writes', 'Can pause and resume writes')],
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Task',
            fields=[
                ('id', models.UUIDField(primary_key=True, serialize=False)),
                ('workflow', models.CharField(max_length=60, verbose_name='workflow')),
                ('version', models.CharField(max_length=64)),
                ('customer_id', models.CharField(max_length=128, verbose_name='customer')),
                ('caller', models.CharField(max_length=200, verbose_name='asked by')),
                ('params', models.JSONField()),
                ('language', models.CharField(max_length=10)),
                ('trace_id', models.CharField(max_length=32, verbose_name='trace id')),
                ('created_at', models.DateTimeField(db_index=True, verbose_name='created')),
                ('deadline', models.DateTimeField(verbose_name='deadline')),
                ('request_key', models.CharField(max_length=64, null=True, unique=True)),
                ('request_digest', models.CharField(max_length=64)),
                ('identity', models.CharField(max_length=64)),
                ('status', models.CharField(choices=[('CREATED', 'Created'), ('RUNNING', 'Running'), ('WAITING_FOR_INPUT', 'Waiting for the customer'), ('WAITING_FOR_APPROVAL', 'Waiting for staff'), ('SUCCEEDED', 'Succeeded'), ('FAILED', 'Failed'), ('CANCELED', 'Canceled')], max_length=20, verbose_name='status')),
                ('waiting_for', models.CharField(choices=[('', ''), ('input', 'Details from the customer'), ('pause', 'Writes are paused'), ('review', 'A review'), ('missing_input', 'The customer has not given the details'), ('stalled', 'It could not go on'), ('unknown_outcome', 'The outcome of a write is unknown'), ('inconsistent', 'It was partly done, and could not be undone')], db_default='', max_length=20, verbose_name='waiting for')),
                ('outcome_code', models.CharField(db_default='', max_length=40, verbose_name='outcome')),
                ('outcome_message', models.TextField(db_default='')),
                ('ended_at', models.DateTimeField(null=True, verbose_name='ended')),
                ('review_id', models.UUIDField(null=True)),
                ('waits_under_policy', models.PositiveIntegerField(null=True)),
                ('paused_tool', models.CharField(max_length=60, null=True)),
                ('undoing', models.CharField(db_default='', max_length=40)),
                ('due_at', models.DateTimeField(null=True)),
                ('lease', models.PositiveIntegerField(db_default=0)),
                ('tries', models.PositiveIntegerField(db_default=0)),
                ('subjects', models.JSONField()),
                ('step_count', models.PositiveIntegerField(db_default=0)),
                ('tool_calls', models.PositiveIntegerField(db_default=0)),
                ('tokens', models.PositiveIntegerField(db_default=0)),
                ('rolls_back', models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='rollback', to='workflows.task')),
            ],
            options={
                'verbose_name': 'task',
                'verbose_name_plural': 'tasks',
                'permissions': [('cancel_task', 'Can cancel tasks'), ('retry_task', 'Can try stalled tasks again'), ('resolve_task', 'Can settle unknown outcomes and inconsistent tasks'), ('rollback_task', 'Can roll tasks back')],
                'default_permissions': ['view'],
            },
        ),
        migrations.CreateModel(
            name='Step',
            fields=[
                ('pk', models.CompositePrimaryKey('task', 'number', blank=True, editable=False, primary_key=True, serialize=False)),
                ('number', models.PositiveIntegerField()),
                ('name', models.CharField(max_length=70)),
                ('status', models.CharField(choices=[('succeeded', 'Succeeded'), ('failed', 'Failed'), ('waiting', 'Waiting'), ('skipped', 'Skipped')], max_length=10)),
                ('task_status', models.CharField(choices=[('CREATED', 'Created'), ('RUNNING', 'Running'), ('WAITING_FOR_INPUT', 'Waiting for the customer'), ('WAITING_FOR_APPROVAL', 'Waiting for staff'), ('SUCCEEDED', 'Succeeded'), ('FAILED', 'Failed'), ('CANCELED', 'Canceled')], max_length=20)),
                ('started_at', models.DateTimeField()),
                ('milliseconds', models.FloatField()),
                ('detail', models.TextField(blank=True)),
                ('decision_id', models.UUIDField(null=True)),
                ('task', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='steps', to='workflows.task')),
            ],
            options={
                'ordering': ['number'],
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Effect',
            fields=[
                ('key', models.UUIDField(primary_key=True, serialize=False, verbose_name='key')),
                ('tool', models.CharField(max_length=70, verbose_name='tool')),
                ('subject', models.CharField(db_index=True, max_length=200)),
                ('minor', models.PositiveBigIntegerField(null=True)),
                ('currency', models.CharField(blank=True, max_length=3, verbose_name='currency')),
                ('review_id', models.UUIDField(null=True)),
                ('reservation', models.JSONField(null=True)),
                ('state', models.CharField(choices=[('intended', 'Being sent'), ('applied', 'Applied'), ('accepted', 'Accepted, not yet settled'), ('refused', 'Refused'), ('unknown', 'Unknown'), ('not_applied', 'Not applied'), ('undone', 'Undone'), ('reversed', 'Reversed by the vendor')], max_length=12, verbose_name='state')),
                ('reference', models.CharField(db_default='', max_length=128, verbose_name="vendor's reference")),
                ('sends', models.PositiveIntegerField()),
                ('look_ups', models.PositiveIntegerField(db_default=0)),
                ('first_sent_at', models.DateTimeField(verbose_name='first sent')),
                ('call_ended_at', models.DateTimeField(null=True)),
                ('sender_lost', models.BooleanField(db_default=False)),
                ('ruled_out_by', models.JSONField(db_default=models.Value([], models.JSONField()))),
                ('before', models.JSONField()),
                ('after', models.JSONField(null=True)),
                ('settled_at', models.DateTimeField(db_index=True, null=True, verbose_name='settled')),
                ('taken_back_at', models.DateTimeField(null=True)),
                ('record', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='approvals.decisionrecord')),
                ('undoes', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='workflows.effect')),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='effects', to='workflows.task')),
            ],
            options={
                'verbose_name': 'effect',
                'verbose_name_plural': 'effects',
                'ordering': ['first_sent_at'],
                'default_permissions': (),
            },
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='task_due'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['identity'], name='task_identity'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['customer_id'], name='task_customer'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('paused_tool__isnull', False)), fields=['paused_tool'], name='task_paused'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('waits_under_policy__isnull', False)), fields=['waits_under_policy'], name='task_policy'),
        ),
    ]
