package files

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

// An object file is objectMagic, a version byte, and frames. The first frame holds the element's layout,
// the next ones hold encoded batches, and the last is empty, which shows that the file is whole.
const (
	objectMagic = "ferro objects\n"
	// Raise the version whenever package batch changes its encoding, and go on reading the earlier ones. One decoder
	// reads them all: version 2 added marks for sentinel errors and for what lies very deep, version 3 has the whole
	// name of each field in its header, and version 4 added shorter forms for columns of strings and of times.
	objectVersion = 4
)

// frameHeader is little-endian. Its checksum covers Count and the content.
type frameHeader struct {
	Size     uint64
	Count    uint32
	Checksum uint32
}

// checksum is not zero for an empty frame, so a run of zeros does not pass for the end of a file.
func checksum(count uint32, content []byte) uint32 {
	return crc32.Update(^count, crc32.IEEETable, content)
}

func prepareObjectSave(elem *batch.Type, _ *option.Set) (layout, error) {
	return layout{start: func(w io.Writer) (encoder, error) {
		e := objectEncoder{bufio.NewWriterSize(w, 64<<10), elem}
		_, err := e.out.Write(append([]byte(objectMagic), objectVersion))
		return e, errors.Join(err, e.frame(0, []byte(e.elem.Layout())))
	}}, nil
}

type objectEncoder struct {
	out  *bufio.Writer
	elem *batch.Type
}

func (e objectEncoder) Encode(elements batch.Slice) error {
	all := e.elem.Column(elements)
	for from := 0; from < all.Len; from += batch.Rows {
		part := all.Sub(from, min(from+batch.Rows, all.Len))
		content, err := e.elem.Encode(part)
		if err == nil {
			err = e.frame(uint32(part.Len), content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e objectEncoder) frame(count uint32, content []byte) error {
	err := binary.Write(e.out, binary.LittleEndian, frameHeader{uint64(len(content)), count, checksum(count, content)})
	if err == nil {
		_, err = e.out.Write(content)
	}
	return err
}

func (e objectEncoder) Close() error {
	if err := e.frame(0, nil); err != nil {
		return err
	}
	return e.out.Flush()
}

type objectDecoder struct {
	piece   *openPiece
	in      *bufio.Reader
	elem    *batch.Type
	scratch batch.Slice
}

func prepareObjects(elem *batch.Type, _ *option.Set) (opener, error) {
	return func(piece *openPiece) (decoder, error) {
		d := newObjectDecoder(piece, elem)
		layout, fits, err := d.readHeader()
		if err == nil && !fits {
			err = fmt.Errorf("%s holds %s, not %s", piece.Name, layout, elem.Layout())
		}
		return d, err
	}, nil
}

func newObjectDecoder(piece *openPiece, elem *batch.Type) *objectDecoder {
	in := bufio.NewReaderSize(io.NewSectionReader(piece.File, 0, lines.NoEnd), 64<<10)
	return &objectDecoder{piece: piece, in: in, elem: elem}
}

// readHeader returns the layout of the file's elements, and whether the decoder's type has that layout.
func (d *objectDecoder) readHeader() (layout string, fits bool, err error) {
	head := make([]byte, len(objectMagic)+1)
	_, err = io.ReadFull(d.in, head)
	version := head[len(objectMagic)]
	switch {
	case err != nil && !endedEarly(err):
		return "", false, err
	case err != nil || string(head[:len(objectMagic)]) != objectMagic:
		return "", false, fmt.Errorf("%s was not written by ferro's SaveAsObjectFile", d.piece.Name)
	case version == 0 || version > objectVersion:
		return "", false, fmt.Errorf("%s is an object file of version %d, "+
			"and this ferro reads up to version %d: use the release that wrote it", d.piece.Name, version, objectVersion)
	}
	own := d.elem.Layout()
	if version < 3 {
		own = d.elem.LayoutWithoutX()
	}
	_, stored, err := d.frame()
	return string(stored), string(stored) == own, err
}

func (d *objectDecoder) Decode(dst batch.Slice) (int, error) {
	count, content, err := d.frame()
	if err != nil || count == 0 {
		return 0, err
	}
	values, err := d.elem.Decode(content, count, &d.scratch)
	if err == nil {
		// Decoded values are read-only, and a batch must not be.
		dst = d.elem.Append(batch.Slice{Data: dst.Data, Cap: dst.Cap}, d.elem.Column(values))
		err = d.elem.Detach(d.elem.Column(dst))
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", d.piece.Name, err)
	}
	return count, nil
}

func (d *objectDecoder) frame() (count int, content []byte, err error) {
	var header frameHeader
	err = binary.Read(d.in, binary.LittleEndian, &header)
	sane := header.Size <= uint64(d.piece.Size) && header.Count <= batch.Rows
	if err == nil && sane {
		content = make([]byte, header.Size)
		_, err = io.ReadFull(d.in, content)
	}
	if endedEarly(err) || err == nil && (!sane || checksum(header.Count, content) != header.Checksum) {
		err = fmt.Errorf("%s is damaged or cut short", d.piece.Name)
	}
	return int(header.Count), content, err
}

func endedEarly(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }
