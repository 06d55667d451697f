package infer

import "github.com/ferro/ferro/core/files/parquet"

var parquetTypes = map[parquet.Kind]string{
	parquet.Bool: "bool", parquet.Int: "int", parquet.Uint: "uint64", parquet.Float: "float64", parquet.Decimal: "float64",
	parquet.String: "string", parquet.Bytes: "[]byte", parquet.Time: "time.Time", parquet.Duration: "time.Duration",
}

// AddParquet shows t a part of a file's schema. Most writers call every column optional, so only one
// that holds a null becomes an Option.
func AddParquet(t *Type, file *parquet.File, shape *parquet.Shape) (err error) {
	t.values++
	if shape.Optional && !t.null {
		if t.null, err = file.HasNulls(shape); err != nil {
			return err
		}
	}
	switch shape.Kind {
	case parquet.Record:
		t.AddRecord()
		for _, part := range shape.Parts {
			if err := AddParquet(t.Field(part.Name), file, part); err != nil {
				return err
			}
		}
	case parquet.List, parquet.Map:
		if t.kinds |= list; t.element == nil {
			t.element = &Type{}
		}
		if shape.Kind == parquet.Map {
			t.key = "string"
			if shape.Parts[0].Kind == parquet.Int {
				t.key = "int"
			}
		}
		return AddParquet(t.element, file, shape.Parts[len(shape.Parts)-1])
	default:
		t.declared = parquetTypes[shape.Kind]
	}
	return nil
}
