package files

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/jsonl"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/vfs"
)

// Dialect is how one CSV or JSON file is written. It is settled once for each file: by the driver if the file is cut
// into pieces, so that they all agree, and otherwise by the one task that reads it, so that a folder of many small
// files is not opened one by one on the driver.
type Dialect struct {
	CSV  *csv.Dialect
	JSON *jsonl.Dialect
}

func (f Format) isCSV() bool  { return f == CSV || f == CSVRejects }
func (f Format) isJSON() bool { return f == JSON || f == JSONRejects }

// isText reports whether the format's files are text, and so may be compressed or in an archive.
func (f Format) isText() bool {
	return f == Text || f == TextWithPath || f == WholeText || f.isCSV() || f.isJSON()
}

// settle returns a file's dialect, and whether the file can be read in pieces.
func settle(in Input, options *option.Set, source *lines.Source) (d Dialect, canCut bool, err error) {
	canCut, err = source.Seekable()
	if err != nil || !canCut {
		return d, false, err
	}
	if in.Format.isJSON() {
		d.JSON, err = jsonl.Settle(source, in.Elem.Reflect, options, lines.NoEnd)
		return d, err == nil && !d.JSON.Document, err
	}
	schema, err := csv.NewSchema(column.Reading, in.Elem.Reflect, options)
	if err == nil {
		d.CSV, err = schema.Settle(source)
	}
	return d, true, err
}

// settleAtOnce is how many files the driver looks into at a time, since each may be a request to S3.
const settleAtOnce = 16

// settlePieces takes the pieces of each file, and gives a dialect to those that have several.
// It joins them again if the file turns out to be one that cannot be cut.
func (s *System) settlePieces(ctx context.Context, in Input, options *option.Set, files [][]Piece) error {
	var group errgroup.Group
	group.SetLimit(settleAtOnce)
	failures := make([]error, len(files))
	for i, pieces := range files {
		if len(pieces) < 2 {
			continue
		}
		group.Go(func() error {
			failures[i] = s.withFile(ctx, pieces[0].File, options, func(piece *openPiece) error {
				dialect, canCut, err := settle(in, options, piece.Source)
				if !canCut {
					files[i] = []Piece{wholeFile(pieces[0].File)}
				}
				for j := range files[i] {
					files[i][j].Dialect = dialect
				}
				return err
			})
			return nil
		})
	}
	_ = group.Wait() // the failures are kept apart, so that the first file's is the one reported
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return failures[i]
	}
	return nil
}

// withFile opens a whole file on the driver.
func (s *System) withFile(ctx context.Context, file vfs.Info, options *option.Set, use func(*openPiece) error) error {
	piece, err := s.openPiece(ctx, wholeFile(file), options, &Stats{})
	if err != nil {
		return err
	}
	defer piece.close()
	return piece.locate(use(piece))
}

// eachSource opens a whole file on the driver, and calls use for it or, if it is a zip archive, for each file in it.
func (s *System) eachSource(
	ctx context.Context, format Format, file vfs.Info, options *option.Set, use func(*openPiece) error,
) error {
	return s.withFile(ctx, file, options, func(piece *openPiece) error {
		sources, err := piece.sources(format)
		for i := 0; i < len(sources) && err == nil; i++ {
			piece.switchTo(sources[i])
			err = use(piece)
		}
		return err
	})
}

// sources returns what there is to read in a piece: its own file, or the files in a zip archive.
func (p *openPiece) sources(format Format) ([]*lines.Source, error) {
	if !format.isText() {
		return []*lines.Source{p.Source}, nil
	}
	if isZip, err := p.IsZip(); err != nil || !isZip {
		return []*lines.Source{p.Source}, err
	}
	if p.start > 0 {
		return nil, nil
	}
	members, err := p.Members()
	if format.isCSV() || format.isJSON() {
		members = slices.DeleteFunc(members, func(member *lines.Source) bool { return isDocumentation(member.Name) })
	}
	return members, err
}

// isDocumentation reports whether a file is one of those that are packed with a data set to describe it.
func isDocumentation(name string) bool {
	base, extension, _ := strings.Cut(strings.ToLower(path.Base(name)), ".")
	return slices.Contains([]string{"readme", "license", "licence"}, base) &&
		slices.Contains([]string{"", "txt", "md", "pdf", "html"}, extension)
}

// slipSample is how many records may show a key that a field's name seems to be a slip for.
const slipSample = 1000

// checkSlips reports a JSON field that no record has, while a near name is there. Once the first records suggest one,
// it reads on through all the files, since a single record that has the field clears it.
func (s *System) checkSlips(ctx context.Context, in Input, options *option.Set, files []vfs.Info) error {
	if len(files) == 0 {
		return nil
	}
	finder, seen := jsonl.NewSlipFinder(in.Elem.Reflect, files[0].Path), 0
	goesOn := func() bool { return !finder.AllSeen() && (seen < slipSample || finder.Slip() != nil) }
	for i := 0; i < len(files) && goesOn(); i++ {
		seen += slipSample / sampledFiles // so that few files are opened, however small they are
		err := s.eachSource(ctx, in.Format, files[i], options, func(piece *openPiece) error {
			dialect, err := jsonl.Settle(piece.Source, in.Elem.Reflect, options, 0)
			if err != nil {
				return err
			}
			return dialect.Each(piece.Source, func(record *jsonl.Cursor) bool {
				finder.Add(record)
				seen++
				return goesOn()
			})
		})
		if err != nil {
			return err
		}
	}
	if err := finder.Slip(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s: %w", in.Path, err)
	}
	return context.Cause(ctx)
}
