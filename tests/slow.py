"""The tests that `make test` leaves to `make test-all`, by the start of their ids.

Where only one case of a test is slow, that case may carry the `slow` mark itself.
"""

SLOW = (
    # They install packages.
    "api/sdk/test_clients.py",
    "packaging/test_installed.py",
    # They start many processes, each of which takes seconds to import the package.
    "acceptance/test_a_depots_year.py",
    "acceptance/test_backup.py",
    "acceptance/test_compose.py::test_the_commands_and_health_checks",
    "acceptance/test_crashes.py::test_a_fit_ends_once",
    "acceptance/test_crashes.py::test_a_killed_serve",
    "acceptance/test_crashes.py::test_serve_replaces",
    "acceptance/test_models.py::test_a_restart",
    "acceptance/test_outages.py",
    "acceptance/test_retention.py::test_the_worker_collects",
    "acceptance/test_several_processes.py",
    "acceptance/test_slices.py",
    "acceptance/test_start_and_stop.py::test_ctrl_c_during_the_start",
    "acceptance/test_start_and_stop.py::test_ready_only",
    "server/jobs/test_workers.py::test_a_job_that_kills_its_worker",
    "server/jobs/test_workers.py::test_a_worker_wrongly_taken_for_dead",
    "server/jobs/test_workers.py::test_orderly_stops",
    "server/jobs/test_workers.py::test_workers_share_the_jobs",
    # A browser with no graphics card takes seconds to draw a page.
    "api/console/test_analyses.py::test_a_long_series",
    "api/console/test_analyses.py::test_each_analysis",
    "api/console/test_daily_work.py::test_an_alternative",
    "api/console/test_daily_work.py::test_charts",
    "api/console/test_daily_work.py::test_the_means",
    "api/console/test_main_path.py",
    "api/console/test_models.py",
    "api/console/test_prefix.py",
    "api/console/test_screening.py::test_a_station_screens",
    "api/console/test_text.py",
    # Studies of many cohorts.
    "methods/class_model/test_studies.py::test_baselines_catch",
    "methods/class_model/test_studies.py::test_cannabis_is_told",
    "methods/class_model/test_studies.py::test_false_alarms_stay_at_nominal[100-",
    "methods/class_model/test_studies.py::test_false_alarms_stay_at_nominal[200-",
)
