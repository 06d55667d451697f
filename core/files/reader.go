package files

import (
	"context"
	"errors"
	"io"
	"reflect"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/files/vfs"
)

// Reader reads one split. It is for one goroutine.
type Reader struct {
	ctx     context.Context
	system  *System
	options *option.Set
	open    opener
	pending []Piece
	buffer  batch.Slice
	stats   Stats
	scan    scan.Spec
	skipped scan.Skipped

	piece   *openPiece // nil between pieces
	decoder decoder
}

// openPiece is what a decoder reads.
type openPiece struct {
	*lines.Source
	start, end int64 // end is lines.NoEnd in a file's last piece, in case the file has grown
	stats      *Stats
	scan       scan.Spec
	skipped    *scan.Skipped
	file       vfs.File
	closer     io.Closer // of the decoder, if it needs one
}

func (p *openPiece) close() {
	if p.closer != nil {
		p.closer.Close()
	}
	p.Close()
	p.file.Close()
}

// Open starts to read a split of the input. Reading stops when ctx ends.
func (s *System) Open(ctx context.Context, in Input, split Split) (*Reader, error) {
	format, options, open, err := s.prepare(in)
	if err != nil {
		return nil, err
	}
	if options.DropMalformed || format.batchOf != in.Elem {
		in.Scan = scan.Spec{} // which records are bad depends on every field of every record
	}
	buffer := reflect.MakeSlice(reflect.SliceOf(format.batchOf), batch.Rows, batch.Rows)
	return &Reader{
		ctx: ctx, system: s, options: options, open: open, pending: split.Pieces, scan: in.Scan,
		buffer: batch.Slice{Data: buffer.UnsafePointer(), Len: batch.Rows, Cap: batch.Rows},
	}, nil
}

// Next returns the next batch, which is never empty, or io.EOF. The caller may write to the batch, and the
// next call overwrites it. What its elements point to is never reused; strings may pin a block of the file.
func (r *Reader) Next() (batch.Slice, error) {
	for {
		if r.ctx.Err() != nil {
			return batch.Slice{}, context.Cause(r.ctx)
		}
		if r.piece == nil {
			if len(r.pending) == 0 {
				return batch.Slice{}, io.EOF
			}
			if err := r.openNext(); err != nil {
				r.Close()
				return batch.Slice{}, notEOF(err)
			}
		}
		n, err := r.decoder.Decode(r.buffer)
		if err != nil {
			return batch.Slice{}, notEOF(err)
		}
		if n > 0 {
			r.stats.Records += int64(n)
			return batch.Slice{Data: r.buffer.Data, Len: n, Cap: r.buffer.Cap}, nil
		}
		r.Close()
	}
}

// Stats counts what has been read so far.
func (r *Reader) Stats() Stats { return r.stats }

// Skipped counts what the input's bounds have spared the reader so far.
func (r *Reader) Skipped() scan.Skipped { return r.skipped }

// Close closes the file that is open, if any.
func (r *Reader) Close() {
	if r.piece != nil {
		r.piece.close()
	}
	r.piece, r.decoder = nil, nil
}

func (r *Reader) openNext() (err error) {
	piece := r.pending[0]
	if r.piece, err = r.system.openPiece(r.ctx, piece, r.options, &r.stats); err != nil {
		return err
	}
	r.pending = r.pending[1:]
	r.piece.scan, r.piece.skipped = r.scan, &r.skipped
	r.decoder, err = r.open(r.piece)
	return err
}

func (s *System) openPiece(ctx context.Context, piece Piece, options *option.Set, stats *Stats) (*openPiece, error) {
	holder, err := s.holder(piece.File.Path)
	if err != nil {
		return nil, err
	}
	file, err := holder.Open(ctx, piece.File)
	if err != nil {
		return nil, err
	}
	source := &lines.Source{
		File: &meteredFile{ctx, file, stats, piece.End - piece.Start}, Name: piece.File.Path, Size: piece.File.Size,
		Encoding: options.Encoding, MaxLine: s.settings.MaxRecordSize,
	}
	if piece.End == piece.File.Size {
		piece.End = lines.NoEnd
	}
	return &openPiece{Source: source, start: piece.Start, end: piece.End, stats: stats, file: file}, nil
}

// meteredFile counts bytes, and stops a decoder that reads far without returning.
type meteredFile struct {
	ctx       context.Context
	file      io.ReaderAt
	stats     *Stats
	uncounted int64 // looking past a piece's edges must not make a file seem larger than it is
}

func (m *meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	n, err := m.file.ReadAt(p, offset)
	counted := min(int64(n), m.uncounted)
	m.uncounted -= counted
	m.stats.Bytes += counted
	if err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		err = notEOF(err)
	}
	return n, err
}

// notEOF keeps a failure, such as a dropped connection, from passing for the end of the data under errors.Is.
func notEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New(err.Error())
	}
	return err
}
