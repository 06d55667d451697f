package files

import (
	"context"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/transform"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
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
	memory    Memory

	file    *partFile // nil between files
	folders *folders  // nil without partitionBy
	part    Part
}

// partFile is a draft with the layers that write to it.
type partFile struct {
	encoder
	draft  vfs.Draft
	layers []io.Closer // innermost first
}

// Create starts an attempt at a partition. It must end with Commit or Abort.
func (s *System) Create(ctx context.Context, job Job, partition int, memory Memory) (*Writer, error) {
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
	w := &Writer{
		ctx: ctx, holder: holder, job: job, format: format, options: options, layout: layout, partition: partition,
		memory: memory,
	}
	if layout.folder != nil {
		w.folders = &folders{elem: job.Elem, held: map[string]*[]batch.Ref{}}
	} else if err := w.create("", 0); err != nil {
		return nil, err
	}
	return w, nil
}

// Write adds a batch, and keeps no hold on it.
func (w *Writer) Write(elements batch.Slice) (err error) {
	defer w.catch(&err)
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	w.part.Stats.Records += int64(elements.Len)
	if w.folders != nil {
		return w.hold(elements)
	}
	return w.explain(w.encode(elements, 0))
}

// Memory is told how many bytes a writer holds, and reports whether they fit its share of the budget.
type Memory func(bytes int64) (fits bool, err error)

// A bufferingEncoder holds what it has encoded in memory until Flush, as Parquet does with a row group.
type bufferingEncoder interface {
	Buffered() int64
	Flush() error
}

// minFlush keeps a writer that is short of memory from making a row group of every batch.
const minFlush = 2 << 20

// encode adds a batch to the open file. What that then holds counts against the budget, beside the other bytes given.
func (w *Writer) encode(elements batch.Slice, otherBytes int64) error {
	err := w.file.Encode(elements)
	buffering, ok := w.file.encoder.(bufferingEncoder)
	if err != nil || !ok {
		return err
	}
	buffered := buffering.Buffered()
	if fits, err := w.memory(otherBytes + buffered); fits || err != nil || buffered < minFlush {
		return err
	}
	if err := buffering.Flush(); err != nil {
		return err
	}
	_, err = w.memory(otherBytes)
	return err
}

// Commit finishes the attempt's files. They stay unseen until the driver commits the job with this part.
func (w *Writer) Commit() (_ Part, err error) {
	defer w.Abort()
	defer w.catch(&err)
	finish := w.finish
	if w.folders != nil {
		finish = w.writeFolders
	}
	if err := finish(); err != nil {
		return Part{}, err
	}
	return w.part, nil
}

// Abort drops the attempt's unfinished file. After Commit it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	if w.file != nil {
		w.file.draft.Abandon()
	}
	w.file = nil
}

func (w *Writer) catch(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *column.FormatError:
		*err = w.explain(failure)
	default:
		panic(failure)
	}
}

func (w *Writer) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot save to %s: %w", w.job.Save.Dir, err)
}

// create starts a file in a folder, which is empty or ends in a slash.
func (w *Writer) create(folder string, serial int) error {
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	name := folder + w.job.partName(w.partition, serial) + w.layout.extension(w.format, w.options)
	draft, err := w.holder.Create(w.ctx, w.job.Save, name)
	if err != nil {
		return err
	}
	w.file = &partFile{draft: draft}
	if err := w.stack(w.file); err != nil {
		w.Abort()
		return w.explain(err)
	}
	return nil
}

// stack puts the compression, the text encoding and the format's encoder on a draft.
func (w *Writer) stack(file *partFile) error {
	out, layers, err := textLayers(meteredWriter{file.draft, &w.part.Stats}, w.options)
	if err != nil {
		return err
	}
	file.layers = layers
	file.encoder, err = w.layout.start(out)
	file.layers = append(file.layers, file.encoder)
	return err
}

// textLayers puts the compression and the text encoding on a file. The layers are listed innermost first.
func textLayers(file io.Writer, options *option.Set) (io.Writer, []io.Closer, error) {
	out, err := lines.Compress(options.Compression, file)
	if err != nil {
		return nil, nil, err
	}
	layers := []io.Closer{out}
	if options.Encoding != nil {
		out = transform.NewWriter(out, options.Encoding.NewEncoder())
		layers = append(layers, out)
	}
	return out, layers, nil
}

func closeLayers(layers []io.Closer) error {
	for _, layer := range slices.Backward(layers) {
		if err := layer.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) finish() error {
	if err := closeLayers(w.file.layers); err != nil {
		return w.explain(err)
	}
	w.part.Stats.Guarded += guarded(w.file.encoder)
	staged, err := w.file.draft.Finish()
	w.file, w.part.Files = nil, append(w.part.Files, staged)
	return w.explain(err)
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
