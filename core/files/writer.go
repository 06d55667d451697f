package files

import (
	"context"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/transform"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/vfs"
)

// Writer writes one attempt at a partition. Attempts never disturb each other, so any number may finish.
type Writer struct {
	ctx       context.Context
	holder    vfs.FS
	job       Job
	format    saveFormat
	options   *option.Set
	layout    layout
	partition int

	open    []*partFile
	folders map[string]*folderFile
	clock   int64 // counts the elements written to folders
	part    Part
}

// partFile is a draft with the layers that write to it.
type partFile struct {
	encoder
	draft  vfs.Draft
	layers []io.Closer // innermost first

	folder   string
	lastUsed int64
}

// Create starts an attempt at a partition. It must end with Commit or Abort.
func (s *System) Create(ctx context.Context, job Job, partition int) (*Writer, error) {
	format, options, layout, err := job.prepare()
	if err != nil {
		return nil, err
	}
	holder, err := s.holder(job.Save.Dir)
	if err != nil {
		return nil, err
	}
	if layout.selfCompressed {
		options = &option.Set{}
	}
	w := &Writer{ctx: ctx, holder: holder, job: job, format: format, options: options, layout: layout, partition: partition}
	if layout.folder != nil {
		w.folders = map[string]*folderFile{}
	} else if _, err := w.create("", 0); err != nil {
		return nil, err
	}
	return w, nil
}

// Write adds a batch, and keeps no hold on it.
func (w *Writer) Write(elements batch.Slice) error {
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	w.part.Stats.Records += int64(elements.Len)
	if w.layout.folder != nil {
		return w.writeToFolders(elements)
	}
	return w.explain(w.open[0].Encode(elements))
}

// Commit finishes the attempt's files. They stay unseen until the driver commits the job with this part.
func (w *Writer) Commit() (Part, error) {
	defer w.Abort()
	for len(w.open) > 0 {
		if err := w.finish(w.open[0]); err != nil {
			return Part{}, w.explain(err)
		}
	}
	return w.part, nil
}

// Abort drops the attempt's unfinished files. After Commit it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	for _, file := range w.open {
		file.draft.Abandon()
	}
	w.open = nil
}

func (w *Writer) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot save to %s: %w", w.job.Save.Dir, err)
}

// create starts a file in a folder, which is empty or ends in a slash.
func (w *Writer) create(folder string, serial int) (*partFile, error) {
	name := fmt.Sprintf("%spart-%05d", folder, w.partition)
	if w.job.Save.UniqueNames {
		name += "-" + w.job.Save.ID
	}
	if serial > 0 {
		name += fmt.Sprintf(".c%03d", serial)
	}
	name += w.format.extension + lines.Extension(w.options.Compression)
	draft, err := w.holder.Create(w.ctx, w.job.Save, name)
	if err != nil {
		return nil, err
	}
	file := &partFile{draft: draft, folder: folder}
	if err := w.stack(file); err != nil {
		draft.Abandon()
		return nil, w.explain(err)
	}
	w.open = append(w.open, file)
	return file, nil
}

// stack puts the compression, the text encoding and the format's encoder on a draft.
func (w *Writer) stack(file *partFile) error {
	out, err := lines.Compress(w.options.Compression, meteredWriter{file.draft, &w.part.Stats})
	if err != nil {
		return err
	}
	file.layers = append(file.layers, out)
	if w.options.Encoding != nil {
		out = transform.NewWriter(out, w.options.Encoding.NewEncoder())
		file.layers = append(file.layers, out)
	}
	file.encoder, err = w.layout.start(out)
	file.layers = append(file.layers, file.encoder)
	return err
}

func (w *Writer) finish(file *partFile) error {
	for _, layer := range slices.Backward(file.layers) {
		if err := layer.Close(); err != nil {
			return err
		}
	}
	w.open = slices.DeleteFunc(w.open, func(f *partFile) bool { return f == file })
	staged, err := file.draft.Finish()
	w.part.Files = append(w.part.Files, staged)
	return err
}

type meteredWriter struct {
	out   io.Writer
	stats *Stats
}

func (m meteredWriter) Write(p []byte) (int, error) {
	n, err := m.out.Write(p)
	m.stats.Bytes += int64(n)
	return n, err
}
