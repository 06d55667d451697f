package files

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/commit"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/vfs"
)

// Output is a call of a save, such as r.SaveAsCSV("out", "mode=overwrite").
type Output struct {
	Format  Format
	Path    string
	Options []string
	Elem    *batch.Type // ignored by Text, whose batches hold strings
}

// Job is a save that has begun.
type Job struct {
	Output
	Save vfs.Save
	// Partitions, if the caller sets it, lets Abort find the drafts on a server that cannot list them.
	Partitions int
}

// Part is what one task attempt wrote.
type Part struct {
	Files []vfs.Staged
	Stats Stats
}

// Check reports a wrong option or element type. It does no I/O, and ignores Path.
func (out Output) Check() error {
	_, _, _, err := out.prepare()
	return err
}

// MayCallMethods reports whether writing may run a method of the element's types, such as MarshalText.
func (out Output) MayCallMethods() bool {
	return out.Format != Text && out.Format != Object && column.Saving.MayCall(out.Elem.Reflect)
}

func (out Output) prepare() (saveFormat, *option.Set, layout, error) {
	format, err := out.Format.saving()
	if err != nil {
		return format, nil, layout{}, err
	}
	rules := option.Rules{
		Operation: format.operation, Saving: true, Keys: format.options, Compressions: format.compressions,
	}
	options, err := option.Parse(rules, out.Options)
	if err != nil {
		return format, nil, layout{}, err
	}
	written, err := format.prepare(out.Elem, options)
	if err != nil {
		return format, nil, layout{}, fmt.Errorf("%s: %w", format.operation, err)
	}
	return format, options, written, nil
}

// prepare is as for the job's Output. A CSV file from WriteFile is for people, so it has floats as Go prints them.
func (job Job) prepare() (saveFormat, *option.Set, layout, error) {
	format, options, written, err := job.Output.prepare()
	if err == nil {
		options.ShortFloats = job.Save.Mode == vfs.Scratch && job.Format == CSV
	}
	return format, options, written, err
}

// Begin starts a save before any task runs. The job must end with Commit or Abort.
func (s *System) Begin(ctx context.Context, out Output) (Job, error) {
	format, options, _, err := out.prepare()
	if err != nil {
		return Job{}, err
	}
	dir, store, err := s.target(out.Path)
	if err != nil {
		return Job{}, fmt.Errorf("%s: %w", format.operation, err)
	}
	job := Job{Output: out, Save: vfs.Save{Dir: dir, Mode: saveMode(options)}}
	info, err := commit.Read(ctx, store, func(view *commit.View) (vfs.Info, error) { return view.Stat(ctx, dir) })
	exists := err == nil
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	switch {
	case err != nil:
	case exists && !info.Dir:
		err = fmt.Errorf("%s already exists and is a file; a save writes a folder of part files, and WriteFile one file", dir)
	case exists && options.SaveMode == "ignore", s.Skips(format.operation, dir, job.Save.Mode, exists):
		err = ErrSkipped
	case !exists:
	case job.Save.Mode == vfs.Refuse:
		err = vfs.ExistsError(dir)
	default:
		err = s.checkCompatible(ctx, store, job)
	}
	if err == nil {
		job.Save, err = s.stage(ctx, store, job.Save)
	}
	return job, err
}

// target returns the absolute form of a path that is to be written, and its store.
func (s *System) target(written string) (string, vfs.Store, error) {
	if err := checkPath(written); err != nil {
		return "", nil, err
	}
	if isURL(written) {
		return "", nil, fmt.Errorf("%s can only be read; save to a local path or to s3://", Shown(written))
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", nil, err
	}
	absolute := join(anchor(dir, written))
	store, err := s.store(absolute)
	return absolute, store, err
}

// stage gives a save its ID and a place for its drafts, which it keeps until unstage.
func (s *System) stage(ctx context.Context, store vfs.Store, save vfs.Save) (vfs.Save, error) {
	save.ID = strings.ToLower(rand.Text()[:12])
	disown := vfs.OwnerOf(save.ID).Hold()
	save, release, err := store.Prepare(ctx, save)
	if err != nil {
		disown()
		return save, err
	}
	s.staged.Store(save.ID, func() {
		release()
		disown()
	})
	return save, nil
}

// unstage discards the drafts that are left, even if ctx has ended. A second call does nothing.
func (s *System) unstage(ctx context.Context, save vfs.Save, names []string) error {
	release, isStaged := s.staged.LoadAndDelete(save.ID)
	if !isStaged {
		return nil
	}
	defer release.(func())()
	store, err := s.store(save.Dir)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), discardTimeout)
	defer cancel()
	return store.Discard(ctx, save, names)
}

// discardTimeout keeps a throttled server from holding up a save that is over. The next save discards the rest.
const discardTimeout = time.Minute

func saveMode(options *option.Set) vfs.Mode {
	switch {
	case options.SaveMode == "append":
		return vfs.Append
	case options.SaveMode == "overwrite" && len(options.PartitionBy) > 0 && !options.OverwriteAll:
		return vfs.ReplaceFolders
	case options.SaveMode == "overwrite":
		return vfs.Replace
	}
	return vfs.Refuse
}

// Commit publishes the parts, which are one attempt's for each partition, and discards all other attempts.
// Once it has started to publish, it finishes even if ctx ends. If it fails, it has aborted the job.
func (s *System) Commit(ctx context.Context, job Job, parts []Part) error {
	var staged []vfs.Staged
	for _, part := range parts {
		staged = append(staged, part.Files...)
	}
	store, err := s.store(job.Save.Dir)
	err = cmp.Or(err, vfs.AwaitDrafts(job.Save, staged), context.Cause(ctx))
	if err == nil {
		// Another save may have written to the folder since Begin.
		check := func() error { return s.checkCompatible(context.WithoutCancel(ctx), store, job) }
		err = commit.Run(ctx, store, job.Save, staged, check)
	}
	_ = s.unstage(ctx, job.Save, vfs.Names(staged)) // what remains is hidden, and the next save removes it
	return err
}

// Abort removes all that the job wrote, even if ctx has ended. After Commit it changes nothing.
func (s *System) Abort(ctx context.Context, job Job) error {
	format, options, written, err := job.prepare()
	if err != nil {
		return err
	}
	var names []string
	if written.folder == nil { // else the names depend on the rows
		for partition := range job.Partitions {
			names = append(names, job.partName(partition, 0)+written.extension(format, options))
		}
	}
	return s.unstage(ctx, job.Save, names)
}

// partName returns the name of a partition's file up to its extension. Serial counts a task's files in one folder.
func (job Job) partName(partition, serial int) string {
	name := fmt.Sprintf("part-%05d", partition)
	if job.Save.UniqueNames {
		name += "-" + job.Save.ID
	}
	if serial > 0 {
		name += fmt.Sprintf("_%04d", serial) // which sorts after the first, whose name goes on with a dot
	}
	return name
}

func (l layout) extension(format saveFormat, options *option.Set) string {
	if l.selfCompressed {
		return format.extension
	}
	return format.extension + lines.Extension(options.Compression)
}
