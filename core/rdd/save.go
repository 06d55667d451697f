package rdd

import (
	"context"
	"errors"
	"io"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/plan"
)

// SaveAsTextFile writes one part file for each partition: Pairs as (k,v), and other elements as fmt.Sprint does.
func (r *RDD) SaveAsTextFile(ctx context.Context, site CallSite, dir string, options ...string) error {
	return r.Save(ctx, site, files.Text, dir, options...)
}

// Save is every save: SaveAsCSV, SaveAsJSON, SaveAsParquet and SaveAsObjectFile too.
// One that fails leaves nothing behind.
func (r *RDD) Save(ctx context.Context, site CallSite, format files.Format, dir string, options ...string) error {
	output := files.Output{Format: format, Path: dir, Options: options, Elem: r.Elem()}
	a, err := r.begin(ctx, site, r.methods...)
	if err != nil {
		return err
	}
	// The folder is checked before any job runs, even a sort's sampling.
	save, err := a.sc.env.Files.Begin(ctx, output)
	if err != nil {
		return a.endUnstarted(err)
	}
	save.Partitions = a.final.partitions
	parts, err := complete(a, func(a *action) ([]files.Part, error) { return a.write(a.final, save) })
	if err := a.commit(save, parts, err); err != nil {
		return err
	}
	if save.FileAdvice() != "" {
		a.sc.Log().Warnf("%s: %s", site, save.FileAdvice())
	}
	a.reportGuarded(parts)
	return nil
}

// WriteFile writes all the elements to one file, in order. The path "-" stands for stdout.
func (r *RDD) WriteFile(ctx context.Context, site CallSite, path string, stdout io.Writer, options ...string) error {
	a, err := r.begin(ctx, site, r.methods...)
	if err != nil {
		return err
	}
	system := a.sc.env.Files
	file, err := system.BeginFile(ctx, files.FileOutput{Path: path, Options: options, Elem: r.Elem()})
	if err != nil {
		return a.endUnstarted(err)
	}
	parts, err := complete(a, func(a *action) ([]files.Part, error) { return a.write(a.final, file.Job) })
	if err != nil {
		return a.abort(file.Job, err)
	}
	if err := system.CommitFile(a.ctx, file, parts, stdout); err != nil {
		return err
	}
	a.reportGuarded(parts)
	return nil
}

// reportGuarded tells the user of saved CSV cells that differ from their values.
func (a *action) reportGuarded(parts []files.Part) {
	var cells int64
	for _, part := range parts {
		cells += part.Stats.Guarded
	}
	if cells > 0 {
		a.sc.Log().Warnf(`%s: cells saved with a ' in front, so that a spreadsheet does not run them: %d; `+
			`CSVFile takes it off again, and "escapeFormulas=false" saves them as they are`, a.site, cells)
	}
}

// endUnstarted ends an action whose save was refused or skipped.
func (a *action) endUnstarted(err error) error {
	a.end()
	if errors.Is(err, files.ErrSkipped) {
		return nil
	}
	return err
}

// write runs the tasks of a save. Their files stay staged until the commit, so the job has no effects that the
// scheduler must protect: if its input changes after an executor is lost, it simply starts the stage again.
func (a *action) write(m *member, save files.Job) ([]files.Part, error) {
	node := m.node
	if save.Format == files.Text {
		node = a.then(node, stringType, plan.Format{}, a.closures...)
	}
	parts, err := a.gather(job{node: a.then(node, batch.For[files.Part](), plan.Save{Job: save}, a.closures...)})
	return batch.As[files.Part](parts), err
}

// commit publishes a save, or abandons it if writing failed with err.
func (a *action) commit(save files.Job, parts []files.Part, err error) error {
	if err != nil {
		return a.abort(save, err)
	}
	return a.sc.env.Files.Commit(a.ctx, save, parts)
}

// abort removes what a save's tasks wrote before one failed with err.
func (a *action) abort(save files.Job, err error) error {
	if a.handle != nil {
		<-a.handle.Settled()
	}
	if abortErr := a.sc.env.Files.Abort(a.ctx, save); abortErr != nil {
		return errors.Join(err, abortErr)
	}
	return err
}
