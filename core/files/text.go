package files

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

// pathAnd has the layout of a Pair[string, T].
type pathAnd[T any] struct {
	path  string
	value T
}

type decoderFunc func(dst batch.Slice) (int, error)

func (f decoderFunc) Decode(dst batch.Slice) (int, error) { return f(dst) }

func openText(piece *openPiece) (decoder, error) {
	scanner, err := piece.Scan(piece.start, piece.end)
	return decoderFunc(func(dst batch.Slice) (int, error) {
		n := scanner.Fill(batch.As[string](dst))
		return n, scanner.Err()
	}), err
}

func openTextWithPath(piece *openPiece) (decoder, error) {
	scanner, err := piece.Scan(piece.start, piece.end)
	texts := make([]string, min(batch.Rows, piece.Size+1))
	return decoderFunc(func(dst batch.Slice) (int, error) {
		n, pairs := scanner.Fill(texts), batch.As[pathAnd[string]](dst)
		for i, text := range texts[:n] {
			pairs[i] = pathAnd[string]{piece.Name, text}
		}
		return n, scanner.Err()
	}), err
}

func openWholeText(piece *openPiece) (decoder, error) {
	text, err := piece.Text()
	if err != nil {
		return nil, err
	}
	content, err := piece.readAll(text)
	return single(pathAnd[string]{piece.Name, unsafe.String(unsafe.SliceData(content), len(content))}), err
}

func openBinary(piece *openPiece) (decoder, error) {
	if piece.Size > int64(piece.MaxLine) {
		return nil, piece.tooLarge()
	}
	content, err := piece.readAll(io.NewSectionReader(piece.File, 0, lines.NoEnd))
	return single(pathAnd[[]byte]{piece.Name, content}), err
}

func single[T any](element T) decoder {
	left := []T{element}
	return decoderFunc(func(dst batch.Slice) (int, error) {
		n := copy(batch.As[T](dst), left)
		left = nil
		return n, nil
	})
}

func (p *openPiece) readAll(r io.Reader) ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, min(p.Size, int64(p.MaxLine))+bytes.MinRead))
	_, err := content.ReadFrom(io.LimitReader(r, int64(p.MaxLine)+1))
	if content.Len() > p.MaxLine {
		return nil, p.tooLarge()
	}
	return content.Bytes(), err
}

func (p *openPiece) tooLarge() error {
	return fmt.Errorf("%s holds more than %d bytes, too many for one element; raise ferro.files.maxRecordSize, "+
		"or read it with TextFile", p.Name, p.MaxLine)
}

func prepareTextSave(*batch.Type, *option.Set) (layout, error) {
	return layout{start: func(w io.Writer) (encoder, error) { return textEncoder{bufio.NewWriterSize(w, 128<<10)}, nil }},
		nil
}

type textEncoder struct{ out *bufio.Writer }

func (e textEncoder) Encode(elements batch.Slice) (err error) {
	for _, line := range batch.As[string](elements) {
		_, _ = e.out.WriteString(line) // the next write repeats the error
		err = e.out.WriteByte('\n')
	}
	return err
}

func (e textEncoder) Close() error { return e.out.Flush() }
