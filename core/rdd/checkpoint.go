package rdd

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"strings"

	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/plan"
)

type checkpointState int

const (
	noCheckpoint checkpointState = iota
	wantCheckpoint
	wantLocalCheckpoint
	checkpointed
	locallyCheckpointed
)

// SetCheckpointDir names the folder for checkpoints, which every executor must be able to reach. Nothing removes them.
func (sc *Context) SetCheckpointDir(dir string) (err error) {
	if !strings.Contains(dir, "://") {
		dir, err = filepath.Abs(dir)
		if err != nil {
			return err
		}
	}
	sc.lineage.Lock()
	defer sc.lineage.Unlock()
	sc.checkpointDir = fmt.Sprintf("%s/%016x", strings.TrimSuffix(dir, "/"), rand.Uint64())
	return nil
}

// Checkpoint has the next action that needs the RDD save it in the checkpoint folder and forget its lineage.
func (r *RDD) Checkpoint() (*RDD, error) {
	return r.change(func(v *vertex) error {
		if v.sc.checkpointDir == "" {
			return errors.New("the checkpoint folder has not been set: call sc.SetCheckpointDir first")
		}
		if v.checkpoint != checkpointed {
			v.checkpoint = wantCheckpoint
		}
		return nil
	})
}

// LocalCheckpoint is Checkpoint to the executors' own memory and disk. Losing an executor loses the data.
func (r *RDD) LocalCheckpoint() (*RDD, error) {
	return r.change(func(v *vertex) error {
		if v.checkpoint != noCheckpoint {
			return nil
		}
		if v.cached() && v.cache.level == MemoryOnly { // blocks that can be evicted will not do
			v.cache.turnOff()
		}
		if !v.cached() {
			v.persist(MemoryAndDisk)
		}
		v.checkpoint = wantLocalCheckpoint
		return nil
	})
}

// writeCheckpoint runs before the action's own job, which then reads the checkpoint.
// So the RDD is computed once, and both see the same rows.
func (a *action) writeCheckpoint(m *member) (err error) {
	op, state := plan.Op(plan.Lost{}), locallyCheckpointed
	if m.checkpoint == wantCheckpoint {
		state = checkpointed
		op, err = a.saveCheckpoint(m)
	} else {
		_, err = a.counts(m.node, nil)
	}
	if err != nil {
		return err
	}
	a.sc.lineage.Lock()
	if v := m.v; v.checkpoint == m.checkpoint { // else an action that runs beside this one was first
		v.recipe = recipe{op: op, partitions: v.partitions, partitioner: v.partitioner}
		v.checkpoint, v.closures, v.prepass = state, nil, nil
	}
	a.sc.lineage.Unlock()
	// The member keeps its parents, so that their pins are settled when the action ends.
	m.node = m.describe(op, nil, nil)
	return nil
}

// saveCheckpoint returns the operator that reads the checkpoint back, partition for partition.
func (a *action) saveCheckpoint(m *member) (plan.Op, error) {
	a.sc.lineage.Lock()
	dir := fmt.Sprintf("%s/rdd-%d-%d", a.sc.checkpointDir, m.v.id, a.id)
	a.sc.lineage.Unlock()
	system, elem := a.sc.env.Files, m.v.typ
	save, err := system.Begin(a.ctx, files.Output{Format: files.Object, Path: dir, Elem: elem})
	if err != nil {
		return nil, err
	}
	parts, err := a.write(m, save)
	if err := a.commit(save, parts, err); err != nil {
		return nil, err
	}
	input, err := files.Declare(files.Input{Format: files.Object, Path: dir, Elem: elem})
	if err != nil {
		return nil, err
	}
	found, err := system.Plan(a.ctx, input, 1)
	if err != nil {
		return nil, err
	}
	splits := make([]files.Split, m.partitions)
	for _, split := range found {
		for _, piece := range split.Pieces {
			var partition int
			if _, err := fmt.Sscanf(path.Base(piece.File.Path), "part-%d", &partition); err != nil || partition >= len(splits) {
				return nil, fmt.Errorf("%s is not a part of the checkpoint that was just written", piece.File.Path)
			}
			splits[partition].Pieces = append(splits[partition].Pieces, piece)
		}
	}
	return plan.Scan{Input: input, Splits: splits}, nil
}
