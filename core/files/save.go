package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/vfs"
)

// Output is a call of a save, such as r.SaveAsCSV("out", "mode=overwrite").
type Output struct {
	Format  Format
	Path    string
	Options []string
	Elem    reflect.Type // ignored by Text, whose batches hold strings
}

// Job is a save that has begun.
type Job struct {
	Output
	Save vfs.Save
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
	return out.Format != Text && out.Format != Object && column.Saving.MayCall(out.Elem)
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

// Begin starts a save before any task runs. The job must end with Commit or Abort.
func (s *System) Begin(ctx context.Context, out Output) (Job, error) {
	format, options, _, err := out.prepare()
	if err != nil {
		return Job{}, err
	}
	if err := checkPath(out.Path); err != nil {
		return Job{}, fmt.Errorf("%s: %w", format.operation, err)
	}
	dir, err := os.Getwd()
	if err != nil {
		return Job{}, err
	}
	save := vfs.Save{Dir: join(anchor(dir, out.Path)), ID: strings.ToLower(rand.Text()[:12]), Mode: saveMode(options)}
	holder, info, err := s.stat(ctx, save.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return Job{}, err
	case !info.Dir:
		return Job{}, fmt.Errorf("%s already exists and is a file; a save writes a folder of part files", save.Dir)
	case save.Mode == vfs.Refuse:
		return Job{}, vfs.ExistsError(save.Dir)
	}
	save, err = holder.Prepare(ctx, save)
	return Job{out, save}, err
}

func saveMode(options *option.Set) vfs.Mode {
	switch {
	case options.SaveMode == "append":
		return vfs.Append
	case options.SaveMode == "overwrite" && len(options.PartitionBy) > 0:
		return vfs.ReplaceFolders
	case options.SaveMode == "overwrite":
		return vfs.Replace
	}
	return vfs.Refuse
}

// Commit publishes the parts, which are one attempt's for each partition, and discards all other attempts.
// Once it has started to publish, it finishes even if ctx ends. If it fails, it has aborted the job.
func (s *System) Commit(ctx context.Context, job Job, parts []Part) error {
	holder, err := s.holder(job.Save.Dir)
	if err != nil {
		return err
	}
	var staged []vfs.Staged
	for _, part := range parts {
		staged = append(staged, part.Files...)
	}
	if err = context.Cause(ctx); err == nil {
		err = holder.Publish(context.WithoutCancel(ctx), job.Save, staged)
	}
	if err != nil {
		return errors.Join(err, s.Abort(ctx, job))
	}
	return nil
}

// Abort removes all that the job wrote, even if ctx has ended. After Commit it changes nothing.
func (s *System) Abort(ctx context.Context, job Job) error {
	holder, err := s.holder(job.Save.Dir)
	if err != nil {
		return err
	}
	return holder.Discard(context.WithoutCancel(ctx), job.Save)
}
