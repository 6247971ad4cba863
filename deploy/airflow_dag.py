"""The monthly job for Airflow 3. Its workers need polydrift with the s3 and delta extras."""

from datetime import UTC, datetime, timedelta

from airflow.sdk import dag, task

from polydrift import jobs

WIKIS = ["de", "fi"]
LAKE = "s3://polydrift"
SCHEDULER = "tcp://scheduler:8786"
# Wikimedia asks for an address at which to reach you.
CONTACT = "you@example.org"


@dag(
    schedule="0 3 6 * *",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    # A run that never ended would keep every later one out.
    dagrun_timeout=timedelta(days=5),
    # Each task goes on from where its last try stopped.
    default_args={"retries": 5, "retry_delay": timedelta(minutes=10)},
)
def polydrift_monthly() -> None:
    @task
    def fetch() -> None:
        jobs.fetch(WIKIS, f"{LAKE}/dumps", contact=CONTACT, max_age=60)

    @task
    def run() -> str:
        # The first month fits the model, as does any for which a fit is due.
        series = f"{LAKE}/runs/{{date}}"
        return jobs.run(f"{LAKE}/dumps", series, update=series, scheduler=SCHEDULER).out

    @task
    def publish(out: str) -> None:
        jobs.publish(out, f"{LAKE}/scores")

    out = run()
    fetch() >> out
    publish(out)


polydrift_monthly()
