package files

import (
	"errors"
	"io"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/option"
)

var (
	csvReadOptions = []string{
		"header", "sep", "quote", "escape", "comment", "skipRows", "encoding", "multiLine", "mode", "nullValue", "decimal",
		"dateFormat", "timestampFormat", "timeZone", "ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace", "escapeFormulas",
		"nullPadding",
	}
	csvSaveOptions = []string{
		"header", "sep", "quote", "escape", "encoding", "mode", "compression", "partitionBy", "nullValue", "decimal",
		"dateFormat", "timestampFormat", "timeZone", "escapeFormulas", "partitionOverwriteMode",
	}
)

func csvRecords(elem *batch.Type, options *option.Set) (recordOpener, error) {
	schema, err := csv.NewSchema(column.Reading, elem.Reflect, options)
	return func(piece *openPiece) (recordReader, error) {
		dialect := piece.dialect.CSV
		if dialect == nil {
			var err error
			dialect, err = schema.Settle(piece.Source)
			if err != nil {
				return nil, err
			}
		}
		return schema.NewReader(piece.Source, dialect, piece.start, piece.end, piece.scan.Mask(elem.Reflect))
	}, err
}

func prepareCSVSave(elem *batch.Type, options *option.Set) (layout, error) {
	if options.Quote == 0 {
		return layout{}, errors.New("a save needs a quote, for the cells that hold a separator or a newline")
	}
	schema, err := csv.NewSchema(column.Saving, elem.Reflect, options)
	if err != nil {
		return layout{}, err
	}
	columns, folder, err := column.Partition(schema.Columns, options)
	return layout{folder: folder, start: func(w io.Writer) (encoder, error) {
		return recordEncoder{schema.NewWriter(w, columns), elem.Size}, nil
	}}, err
}
