package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/dustin/go-humanize"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/infer"
	"github.com/ferro/ferro/core/files/jsonl"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet"
	"github.com/ferro/ferro/core/files/vfs"
)

// sample is the files that Infer looks into, and what they have shown.
type sample struct {
	ctx    context.Context
	system *System
	in     Input // its format and options are filled in from the files
	files  []vfs.Info
	isAll  bool // every record is read

	options *option.Set
	sampler *infer.Sampler
	row     *infer.Type

	records      int
	textLeft     int64 // how far into its text the current file is read
	stoppedEarly bool
	separators   []string // of the CSV files so far
	notes        []string
}

func (s *sample) take() error {
	if err := s.recognise(); err != nil {
		return err
	}
	if err := s.addOptions(); err != nil {
		return err
	}
	s.row, s.sampler = &infer.Type{}, infer.NewSampler(s.options)
	add := map[Format]func(*openPiece) error{CSV: s.addCSV, JSON: s.addJSON, Parquet: s.addParquet}[s.in.Format]
	for _, file := range s.files {
		s.textLeft += sampledText / int64(len(s.files))
		if err := s.system.eachSource(s.ctx, s.in.Format, file, s.options, add); err != nil {
			return err
		}
	}
	// The reader would find the separator too, but the call is clearer if it says it.
	if seps := slices.Compact(s.separators); len(seps) == 1 && seps[0] != "," && !s.options.Given("sep") {
		return s.addOptions("sep=" + seps[0])
	}
	return nil
}

func (s *sample) addOptions(options ...string) (err error) {
	s.in.Options = append(s.in.Options, options...)
	_, s.options, _, err = s.system.prepare(s.in)
	return err
}

// recognise chooses the format by how the first file that is not blank starts.
func (s *sample) recognise() error {
	const parquetMagic = "PAR1"
	const annotations = `^((//|\x60{3}).*\s+)*` // comments and code fences
	startsJSON := regexp.MustCompile(annotations + `(\{\s*("|}|$)|\[\s*([{\["\]]|$|(-?[\d.]+|null|true|false)\s*,))`)
	s.in.Format = CSV
	encoding := slices.DeleteFunc(slices.Clone(s.in.Options), func(text string) bool {
		return !strings.HasPrefix(text, "encoding=")
	})
	_, options, _, err := s.system.prepare(Input{Format: Text, Options: encoding})
	decided := false
	for i := 0; i < len(s.files) && !decided && err == nil; i++ {
		err = s.system.eachSource(s.ctx, CSV, s.files[i], options, func(piece *openPiece) error {
			magic := make([]byte, len(parquetMagic)+1)
			_, _ = piece.file.ReadAt(magic, 0) // a failure is met again below
			if string(magic[:len(parquetMagic)]) == parquetMagic && magic[len(parquetMagic)] < ' ' {
				s.in.Format, decided = Parquet, true
			}
			if decided {
				return nil
			}
			scanner, err := piece.Top()
			if err != nil {
				return err
			}
			head := strings.TrimSpace(scanner.Buffered())
			if strings.Contains(strings.ToLower(piece.Name[len(parentOf(piece.Name)):]), ".json") ||
				startsJSON.MatchString(head) {
				s.in.Format = JSON
			}
			decided = head != ""
			return nil
		})
	}
	return err
}

func (s *sample) allNotes(allFiles int) []string {
	records := "the first " + humanize.Comma(int64(s.records)) + " records"
	someFiles := fmt.Sprintf("%d of the %s files", len(s.files), humanize.Comma(int64(allFiles)))
	const warning = `; if a later value does not fit its field, give "` + sampleAll + `"`
	switch {
	case s.stoppedEarly && allFiles > len(s.files):
		return append(s.notes, "Inferred from "+records+" of "+someFiles+warning)
	case s.stoppedEarly:
		return append(s.notes, "Inferred from "+records+warning)
	case allFiles > len(s.files):
		return append(s.notes, "Inferred from "+someFiles+warning)
	}
	return s.notes
}

func (s *sample) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

// share is the fewest records that are taken from each file.
func (s *sample) share() int { return sampledRecords / len(s.files) }

// mostToSettle is how many records of a file are searched for what settles its dates and decimal marks.
func (s *sample) mostToSettle() int {
	if s.isAll {
		return math.MaxInt
	}
	return settlingRecords / len(s.files)
}

// each takes a file's part of the sample. Read reads a record, add shows it to the row, and offset says how far into
// the file's text they have come.
func (s *sample) each(read, add func() error, offset func() int64) error {
	defer func() { s.textLeft = max(s.textLeft-offset(), 0) }()
	for n := 0; ; n++ {
		err := read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case !s.isAll && n >= s.share() && offset() > s.textLeft:
			s.stoppedEarly = true
			return nil
		case err == nil:
			s.records++
			err = add()
		}
		if err != nil && (!s.options.DropMalformed || droppable(err) == nil) {
			return err
		}
	}
}

func (s *sample) addParquet(piece *openPiece) error {
	file, err := parquet.Open(piece.File, piece.Size, piece.Name)
	if err != nil {
		return err
	}
	return infer.AddParquet(s.row, file, file.Shape)
}

func (s *sample) addJSON(piece *openPiece) error {
	dialect, err := jsonl.Settle(piece.Source, nil, s.options, int64(s.mostToSettle()))
	if err != nil {
		return err
	}
	reader, err := jsonl.NewReader(reflect.TypeFor[any](), s.options, piece.Source, dialect, 0, lines.NoEnd, nil)
	if err != nil {
		return err
	}
	return s.each(func() error { return reader.Read(unsafe.Pointer(new(any))) },
		func() error { return s.sampler.AddJSON(s.row, reader.Text(), dialect) }, reader.Offset)
}

func (s *sample) addCSV(piece *openPiece) error {
	dialect, err := s.discoverCSV(piece.Source)
	if err != nil {
		return err
	}
	schema, err := csv.NewSchema(column.Reading, reflect.TypeFor[[]string](), s.options)
	if err != nil {
		return err
	}
	reader, err := schema.NewReader(piece.Source, dialect, 0, lines.NoEnd, nil)
	if err != nil {
		return err
	}
	names := reader.Names()
	if header := strings.Join(names, dialect.Sep); !utf8.ValidString(header) && !s.options.KeepStrayBytes {
		return fmt.Errorf("%s: the header %w", piece.Name, column.ErrNotUTF8)
	}
	for i := 0; dialect.Header == nil && i < dialect.Width; i++ {
		names = append(names, "Column"+strconv.Itoa(i+1))
	}
	table := s.sampler.NewTable(s.row, names, dialect)
	defer table.Close()
	var cells []string
	endsInTotals := false
	err = s.each(func() (err error) {
		cells, err = reader.ReadCells()
		return err
	}, func() error {
		table.AddRow(cells)
		if cells != nil {
			endsInTotals = len(cells) > 1 && csv.HoldsTotals(cells)
		}
		return nil
	}, reader.Offset)
	if reader.EmptyRows() > 0 {
		s.note("Some rows have only empty cells; they are read only if every field is an Option")
	}
	if endsInTotals {
		s.note("The last row seems to hold totals; if so, filter it out")
	}
	return err
}

// discoverCSV settles a file's dialect. The first file that has rows decides for all whether there is a header.
func (s *sample) discoverCSV(source *lines.Source) (*csv.Dialect, error) {
	options := s.options
	if s.separators != nil && options.Header {
		var err error
		in := s.in
		in.Options = append(slices.Clone(in.Options), "header=true")
		_, options, _, err = s.system.prepare(in)
		if err != nil {
			return nil, err
		}
	}
	dialect, line, err := csv.Discover(source, options, s.mostToSettle())
	if err != nil || dialect.Width == 0 {
		return dialect, err
	}
	if dialect.Width > 1 {
		s.separators = append(s.separators, dialect.Sep)
	} else if s.separators == nil {
		s.separators = []string{}
	}
	if dialect.Titles > 0 {
		s.note(`The table starts at line %d; the lines above it are not read, unless "skipRows=0" is given`, line)
	}
	if dialect.Header != nil || !s.options.Header {
		return dialect, nil
	}
	s.note(`The first row looks like data; if it is a header, give "header=true"`)
	if dialect.Titles > 0 { // with no header to look for, the reader must be told where to start
		return dialect, s.addOptions("header=false", "skipRows="+strconv.Itoa(line-1))
	}
	return dialect, s.addOptions("header=false")
}
