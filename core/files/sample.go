package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/infer"
	"github.com/ferro/ferro/core/files/jsonl"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet"
	"github.com/ferro/ferro/core/files/vfs"
)

// sample is the files that Infer looks into, and how it has decided to read them.
type sample struct {
	ctx    context.Context
	system *System
	in     Input
	files  []vfs.Info
}

func (s *sample) with(file vfs.Info, options *option.Set, use func(*openPiece) error) error {
	piece, err := s.system.openPiece(s.ctx, Piece{file, 0, file.Size}, options, &Stats{})
	if err != nil {
		return err
	}
	defer piece.close()
	return piece.locate(use(piece))
}

func (s *sample) firstLine(file vfs.Info, options *option.Set) (line string, err error) {
	err = s.with(file, options, func(piece *openPiece) error {
		scanner, err := piece.Scan(0, lines.NoEnd)
		if err != nil {
			return err
		}
		for n := 0; scanner.More(); n++ {
			line, _, _ = scanner.Next()
			if n >= options.SkipRows && strings.TrimSpace(line) != "" &&
				(options.Comment == "" || !strings.HasPrefix(line, options.Comment)) {
				break
			}
		}
		return scanner.Err()
	})
	return line, err
}

// take samples the files.
func (s *sample) take() (*infer.Type, error) {
	_, options, _, err := s.system.prepare(s.in)
	if err != nil {
		return nil, err
	}
	row, sampler := &infer.Type{}, infer.NewSampler(options)
	add := map[Format]func(*infer.Type, *infer.Sampler, *option.Set, *openPiece) error{
		CSV: s.addCSV, JSON: s.addJSON, Parquet: addParquet,
	}[s.in.Format]
	for _, file := range s.files {
		err := s.with(file, options, func(piece *openPiece) error { return add(row, sampler, options, piece) })
		if errors.Is(err, errNoHeader) {
			return s.take()
		} else if err != nil {
			return nil, err
		}
	}
	return row, nil
}

// each calls read for a file's share of the sample.
func (s *sample) each(options *option.Set, read func() error) error {
	for range sampledRecords / len(s.files) {
		if err := read(); errors.Is(err, io.EOF) {
			break
		} else if err != nil && (!options.DropMalformed || droppable(err) == nil) {
			return err
		}
	}
	return nil
}

func addParquet(row *infer.Type, _ *infer.Sampler, _ *option.Set, piece *openPiece) error {
	file, err := parquet.Open(piece.File, piece.Size, piece.Name)
	if err != nil {
		return err
	}
	return infer.AddParquet(row, file, file.Shape)
}

func (s *sample) addJSON(row *infer.Type, sampler *infer.Sampler, options *option.Set, piece *openPiece) error {
	reader, err := jsonl.NewReader(reflect.TypeFor[any](), options, piece.Source, 0, lines.NoEnd)
	if err != nil {
		return err
	}
	return s.each(options, func() error {
		if err := reader.Read(unsafe.Pointer(new(any))); err != nil {
			return err
		}
		return sampler.AddJSON(row, reader.Text())
	})
}

var errNoHeader = errors.New("the first line is data")

func (s *sample) addCSV(row *infer.Type, sampler *infer.Sampler, options *option.Set, piece *openPiece) error {
	schema, err := csv.NewSchema(column.Reading, reflect.TypeFor[[]string](), options)
	if err != nil {
		return err
	}
	reader, err := schema.NewReader(piece.Source, 0, lines.NoEnd)
	if err != nil {
		return err
	}
	names := reader.Names()
	err = s.each(options, func() error {
		var cells []string
		if err := reader.Read(unsafe.Pointer(&cells)); err != nil {
			return err
		}
		for i := len(names); i < len(cells) && !options.Header; i++ {
			names = append(names, "Column"+strconv.Itoa(i+1))
		}
		if len(cells) != len(names) {
			return reader.Reject(fmt.Sprintf(`the record has %d cells but the first line has %d; if that is a title, give "skipRows=" and the number of lines above the header`, len(cells), len(names)))
		}
		row.AddRecord()
		for i, cell := range cells {
			if column.Fold(names[i]) != "" {
				sampler.AddCell(row.Field(names[i]), cell)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return column.Fold(name) == "" })
	if options.Header && looksLikeData(row, sampler, names) && !options.Given("header") {
		s.in.Options = append(s.in.Options, "header=false")
		return errNoHeader
	}
	for i, name := range names {
		if row.Field(name); slices.Contains(names[:i], name) {
			return fmt.Errorf(`%s has two columns called %q; give "header=false" and "skipRows=1" to read columns by position`,
				piece.Name, name)
		}
	}
	return nil
}

// looksLikeData reports whether the header has a number or a time wherever the rows below it do.
func looksLikeData(row *infer.Type, sampler *infer.Sampler, header []string) bool {
	typed := false
	for _, name := range header {
		var own infer.Type
		if sampler.AddCell(&own, name); row.Field(name).Typed() && !own.Typed() {
			return false
		}
		typed = typed || own.Typed()
	}
	return typed
}
