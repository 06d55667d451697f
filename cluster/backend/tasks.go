package backend

import (
	"sync"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/wire"
)

// remoteStage is a stage attempt that has had a task launched.
type remoteStage struct {
	*executor.Stage
	key         int64
	attachments wire.Attachments
	message     func() *protocol.Message // encodes it, once
	revoke      func()                   // stops serving its files
	holders     []*remoteExecutor
}

// LaunchTasks implements scheduler.Backend. Each executor gets a stage ahead of its first task there.
func (b *Backend) LaunchTasks(executorID string, tasks []*executor.Task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.executors[executorID]
	if e == nil {
		return // the scheduler is about to hear that it is lost
	}
	sent := make([]*protocol.Task, len(tasks))
	for i, task := range tasks {
		stage := b.stageLocked(task.Stage)
		if !e.stages[stage] {
			e.stages[stage], stage.holders = true, append(stage.holders, e)
			e.link.SendLater(stage.message)
		}
		e.tasks[task.ID] = stage
		sent[i] = &protocol.Task{
			Id: task.ID, StageKey: stage.key, Partition: int32(task.Partition), Attempt: int32(task.Attempt),
		}
	}
	e.link.Send(&protocol.Message{Body: &protocol.Message_LaunchTasks{LaunchTasks: &protocol.Tasks{Tasks: sent}}})
}

func (b *Backend) stageLocked(stage *executor.Stage) *remoteStage {
	if known := b.stages[stage]; known != nil {
		return known
	}
	b.lastStage++
	s := &remoteStage{Stage: stage, key: b.lastStage, revoke: func() {}}
	s.message = sync.OnceValue(func() *protocol.Message { return b.encodeStage(s) })
	if work, ok := stage.Plan.(*compute.Stage); ok {
		s.revoke = b.files.Allow(work.Node)
		b.noteCheckpoints(work.Node)
	}
	b.stages[stage], b.stageKeys[s.key], b.idleSince = s, s, time.Time{}
	return s
}

// encodeStage sends even a stage that cannot be encoded, so that its tasks fail in the usual way.
func (b *Backend) encodeStage(s *remoteStage) *protocol.Message {
	header := &protocol.Stage{Key: s.key}
	encoded, err := b.codec.Encode(&s.attachments, func(e *wire.Encoder) {
		if time.Local != b.zone {
			b.zoneMoved.Store(true)
		}
		if e.Bool(b.zoneMoved.Load()) {
			e.Zone(time.Local)
		}
		e.Stage(s.Stage)
	})
	if err != nil {
		header.Error = protocol.Text("the stage cannot be sent to an executor: " + err.Error())
	}
	return &protocol.Message{Payload: encoded, Body: &protocol.Message_Stage{Stage: header}}
}

// KillTask implements scheduler.Backend.
func (b *Backend) KillTask(executorID string, taskID int64, reason string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.executors[executorID]; e != nil {
		e.link.Send(&protocol.Message{
			Body: &protocol.Message_KillTask{KillTask: &protocol.KillTask{Id: taskID, Reason: protocol.Text(reason)}},
		})
	}
}

// ReleaseStage implements scheduler.Backend.
func (b *Backend) ReleaseStage(stage *executor.Stage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.stages[stage]
	if s == nil {
		return
	}
	delete(b.stages, stage)
	delete(b.stageKeys, s.key)
	s.revoke()
	for _, e := range s.holders {
		delete(e.stages, s)
		e.link.SendWithNext(&protocol.Message{Body: &protocol.Message_ReleaseStage{ReleaseStage: s.key}})
	}
	if len(b.stages) == 0 {
		b.idleSince = time.Now()
	}
}

// RecallTasks implements scheduler.Queuer.
func (b *Backend) RecallTasks(executorID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.executors[executorID]; e != nil {
		e.link.Send(&protocol.Message{Body: &protocol.Message_RecallTasks{RecallTasks: true}})
	}
}

func (b *Backend) tasksReturned(e *remoteExecutor, taskIDs []int64) {
	b.mu.Lock()
	for _, id := range taskIDs {
		delete(e.tasks, id)
	}
	b.mu.Unlock()
	b.driver.TasksReturned(taskIDs)
}

func (b *Backend) tasksEnded(e *remoteExecutor, reports []*protocol.TaskReport, payload []byte) {
	outcomes := make([]*executor.Outcome, 0, len(reports))
	for _, report := range reports {
		if outcome := b.readOutcome(e, report.Id, payload[report.Offset:][:report.Size]); outcome != nil {
			outcome.Age = time.Duration(report.AgeNanos)
			outcomes = append(outcomes, outcome)
		}
	}
	b.driver.TasksEnded(outcomes)
}

// readOutcome forgets a task and decodes its outcome. It returns nil if the executor was not sent that task.
func (b *Backend) readOutcome(e *remoteExecutor, taskID int64, encoded []byte) *executor.Outcome {
	b.mu.Lock()
	stage := e.tasks[taskID]
	delete(e.tasks, taskID)
	b.mu.Unlock()
	if stage == nil {
		return nil
	}
	outcome := b.codec.DecodeOutcome(e.ctx, encoded, taskID, stage.Stage)
	if outcome.Result.MapStatus != nil {
		b.mu.Lock()
		b.shuffles[stage.Plan.(*compute.Stage).Shuffle.ID] = true
		b.mu.Unlock()
	}
	return outcome
}
