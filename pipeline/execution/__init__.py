"""Running tasks: the cluster, a job's resumable stages, shuffles, progress and costs."""
