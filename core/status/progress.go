package status

import "slices"

// measureProgress works out from a job's stages how far it has got. Counting events would not do, since a stage or a
// task that runs again would count twice.
func (s *Store) measureProgress(job *Job) {
	job.SkippedStageIDs = s.skippedStages(job)
	job.Stages.Completed, job.Stages.Skipped = 0, len(job.SkippedStageIDs)
	job.DoneTasks, job.SkippedTasks = 0, 0
	for _, id := range job.StageIDs {
		stage := s.stages[id]
		if _, skipped := slices.BinarySearch(job.SkippedStageIDs, id); skipped {
			job.SkippedTasks += stage.numTasks
			continue
		}
		switch attempt := stage.latestFor(job); {
		case attempt == nil:
		case attempt.State == Complete:
			job.Stages.Completed++
			job.DoneTasks += stage.numTasks
		default:
			// A later attempt has only the tasks that are missing.
			job.DoneTasks += max(stage.numTasks-attempt.NumTasks, 0) + attempt.Done
		}
	}
}

// latestFor returns the last attempt that ran for a job, or nil.
func (r *stageRecord) latestFor(job *Job) *attemptRecord {
	for _, attempt := range slices.Backward(r.attempts) {
		if slices.Contains(attempt.jobs, job) {
			return attempt
		}
	}
	return nil
}

// skippedStages lists, in rising order, the stages that a job has not run and does not need.
//
// No event names them. But the scheduler starts a stage as soon as it can, so one that has not started is still needed
// only if it comes after a stage that has started, and before another that is still needed. The final stage always is.
func (s *Store) skippedStages(job *Job) (skipped []int) {
	hasRun := func(id int) bool { return s.stages[id].latestFor(job) != nil }
	if !slices.ContainsFunc(job.StageIDs, func(id int) bool { return !hasRun(id) }) {
		return nil
	}
	afterRun := map[int]bool{}
	for _, id := range job.StageIDs {
		parents := s.stages[id].latest().ParentIDs
		afterRun[id] = hasRun(id) || slices.ContainsFunc(parents, func(parent int) bool { return afterRun[parent] })
	}
	awaited := map[int]bool{}
	for i, id := range slices.Backward(job.StageIDs) {
		isFinal := i == len(job.StageIDs)-1
		switch {
		case hasRun(id):
		case job.State != Succeeded && (isFinal || awaited[id] && afterRun[id]):
			for _, parent := range s.stages[id].latest().ParentIDs {
				awaited[parent] = true
			}
		default:
			skipped = append(skipped, id)
		}
	}
	slices.Sort(skipped)
	return skipped
}
