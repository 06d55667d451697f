package files

import (
	"fmt"
	"os"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/scan"
)

// Input is a call of a reader, such as sc.CSVFile[Trip]("trips/*.csv", "sep=;").
type Input struct {
	Format        Format
	Path          string // as the user wrote it
	Options       []string
	MinPartitions int         // 0 for the default
	Elem          *batch.Type // the reader's type argument; ignored by formats that have none
	Dir           string      // what relative paths start from; set by Declare
	Scan          scan.Spec   // what the job needs of Elem; set by the planner
}

// Check reports a wrong option or element type. It does no I/O, and ignores Path.
func (in Input) Check() error {
	_, _, _, err := in.prepare()
	return err
}

// MayCallMethods reports whether reading may run a method of the element's types, such as UnmarshalText.
func (in Input) MayCallMethods() bool {
	return in.Format.ReadingMethods() != nil && column.Reading.MayCall(in.Elem.Reflect)
}

// DropsMalformed reports whether bad records are dropped, for which a reader must decode everything.
func (in Input) DropsMalformed() bool {
	_, options, _, err := in.prepare()
	return err == nil && options.DropMalformed
}

// Declare checks an input and ties its relative paths to the working folder of this moment.
func Declare(in Input) (Input, error) {
	if err := in.Check(); err != nil {
		return in, err
	}
	if err := checkPath(in.Path); err != nil {
		return in, fmt.Errorf("%s: %w", in.Format, err)
	}
	var err error
	in.Dir, err = os.Getwd()
	return in, err
}

func (in Input) prepare() (readFormat, *option.Set, opener, error) {
	format, err := in.Format.reading()
	if err != nil {
		return format, nil, nil, err
	}
	options, err := option.Parse(option.Rules{Operation: string(in.Format), Keys: format.options}, in.Options)
	if err != nil {
		return format, nil, nil, err
	}
	open, err := format.prepare(in.Elem, options)
	if err != nil {
		return format, nil, nil, fmt.Errorf("%s: %w", in.Format, err)
	}
	if format.batchOf == nil {
		format.batchOf = in.Elem
	}
	return format, options, open, nil
}

// prepare adds the configured encoding to an input that names none.
func (s *System) prepare(in Input) (readFormat, *option.Set, opener, error) {
	format, options, open, err := in.prepare()
	if err == nil && options.Encoding == nil && !options.KeepStrayBytes && slices.Contains(format.options, "encoding") {
		options.Encoding, err = option.Encoding(s.settings.Encoding)
		if err != nil {
			err = fmt.Errorf("ferro.files.encoding: %w", err)
		}
	}
	return format, options, open, err
}
