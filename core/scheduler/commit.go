package scheduler

// canCommit lets the first attempt of a partition that asks commit it.
func (d *dagScheduler) canCommit(task *runningTask) bool {
	s, slot := task.set.stage, task.slot()
	if task.killed || s.filled(slot) {
		return false
	}
	if holder, taken := s.committers[slot]; taken {
		return holder == task.ID
	}
	if s.committers == nil {
		s.committers = map[int]int64{}
	}
	s.committers[slot] = task.ID
	return true
}

// releaseCommit follows the end of any task. If it succeeded, its filled slot now keeps others from committing.
func (d *dagScheduler) releaseCommit(task *runningTask) {
	s, slot := task.set.stage, task.slot()
	if holder, taken := s.committers[slot]; taken && holder == task.ID {
		delete(s.committers, slot)
	}
}
