package infer

import "github.com/ferro/ferro/core/files/parquet"

var parquetTypes = map[parquet.Kind]string{
	parquet.Bool: "bool", parquet.Int: "int", parquet.Uint: "uint64", parquet.Float: "float64", parquet.Decimal: "float64",
	parquet.String: "string", parquet.Bytes: "[]byte", parquet.Time: "time.Time", parquet.Duration: "time.Duration",
}

// AddParquet shows t the schema of a file. Most writers call every column optional, so only one
// that may really hold a null becomes an Option.
func AddParquet(t *Type, file *parquet.File) { addShape(t, file, file.Shape) }

func addShape(t *Type, file *parquet.File, shape *parquet.Shape) {
	t.values++
	t.null = t.null || shape.Optional && file.MayHaveNulls(shape)
	switch shape.Kind {
	case parquet.Record:
		t.AddRecord()
		for _, part := range shape.Parts {
			addShape(t.Field(part.Name), file, part)
		}
	case parquet.List, parquet.Map:
		if t.kinds |= list; t.element == nil {
			t.element = &Type{}
		}
		addShape(t.element, file, shape.Parts[len(shape.Parts)-1])
		if shape.Kind == parquet.Map {
			t.key = &Type{declared: "string"}
			if shape.Parts[0].Kind == parquet.Int {
				t.key.declared = "int"
			}
		}
	default:
		t.declared = parquetTypes[shape.Kind]
	}
}
