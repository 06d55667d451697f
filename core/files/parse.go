package files

import (
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/jsonl"
	"github.com/ferro/ferro/core/files/option"
)

// Parsing is a call of ParseCSV or ParseJSON, which read records that are already strings. Each is read on its own:
// there is no file from which to settle a dialect, so what is not plain needs an option.
type Parsing struct {
	Format  Format // CSV or JSON
	Options []string
	Elem    *batch.Type
}

var (
	csvParseOptions = []string{
		"sep", "quote", "escape", "comment", "mode", "nullValue", "decimal", "dateFormat", "timestampFormat", "timeZone",
		"ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace", "escapeFormulas", "encoding",
	}
	jsonParseOptions = []string{"mode", "nullValue", "decimal", "dateFormat", "timestampFormat", "timeZone", "encoding"}
)

// MayCallMethods reports whether parsing may run a method of the element's types, such as UnmarshalText.
func (p Parsing) MayCallMethods() bool { return column.Reading.MayCall(p.Elem.Reflect) }

// Parser parses batches of strings. It is for one goroutine.
type Parser struct {
	// Dropped counts the records that mode=DROPMALFORMED has skipped.
	Dropped int

	operation string
	elem      *batch.Type
	options   *option.Set
	record    func(text string, element unsafe.Pointer) error
	buffer    batch.Slice
}

// NewParser reports a wrong option or element type.
func (p Parsing) NewParser() (*Parser, error) {
	rules := option.Rules{Operation: "ParseCSV", Keys: csvParseOptions}
	if p.Format == JSON {
		rules = option.Rules{Operation: "ParseJSON", Keys: jsonParseOptions}
	}
	options, err := option.Parse(rules, p.Options)
	if err != nil {
		return nil, err
	}
	record, err := p.recordParser(options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", rules.Operation, err)
	}
	return &Parser{operation: rules.Operation, elem: p.Elem, options: options, record: record}, nil
}

func (p Parsing) recordParser(options *option.Set) (func(text string, element unsafe.Pointer) error, error) {
	if options.Encoding != nil {
		return nil, errors.New("the strings are text already; set ferro.files.encoding for the reader that gives them")
	}
	if p.Format == JSON {
		parser, err := jsonl.NewParser(p.Elem.Reflect, options)
		return parser.Parse, err
	}
	schema, err := csv.NewSchema(column.Reading, p.Elem.Reflect, options)
	if err != nil {
		return nil, err
	}
	parser, err := schema.NewParser()
	return parser.Parse, err
}

// Parse gives an element for each text that is not blank. The next call overwrites them.
func (p *Parser) Parse(texts []string) (batch.Slice, error) {
	p.buffer = p.elem.Resize(p.buffer, len(texts))
	rows := p.buffer
	rows.Len = 0
	column.Clear(p.elem.Reflect, rows.Data, len(texts))
	for _, text := range texts {
		element := p.elem.At(rows, rows.Len)
		switch err := p.record(text, element); {
		case err == nil:
			rows.Len++
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a failure
		case p.options.DropMalformed && droppable(err) != nil:
			p.Dropped++
			column.Clear(p.elem.Reflect, element, 1)
		default:
			if bad, ok := errors.AsType[*column.Malformed](err); ok {
				err = explainBad(p.operation, bad)
			}
			return batch.Slice{}, err
		}
	}
	return rows, nil
}
