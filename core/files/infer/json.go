package infer

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// AddJSON shows t a valid JSON value.
func (s *Sampler) AddJSON(t *Type, value string) error {
	return s.addValue(t, jsontext.NewDecoder(strings.NewReader(value), jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true)))
}

func (s *Sampler) addValue(t *Type, in *jsontext.Decoder) error {
	token, err := in.ReadToken()
	if err != nil {
		return err
	}
	t.values++
	switch token.Kind() {
	case 'n':
		t.null = true
	case 't', 'f':
		t.kinds |= boolean
	case '"':
		if t.kinds&text == 0 {
			t.kinds |= s.classifyString(token.String())
		}
	case '0':
		if _, err := strconv.Atoi(token.String()); err == nil {
			t.kinds |= integer
		} else {
			t.kinds |= float
		}
	case '[':
		return s.addList(t, in)
	case '{':
		return s.addObject(t, in)
	}
	return nil
}

func (s *Sampler) addList(t *Type, in *jsontext.Decoder) error {
	if t.kinds |= list; t.element == nil {
		t.element = &Type{}
	}
	for in.PeekKind() != ']' {
		if err := s.addValue(t.element, in); err != nil {
			return err
		}
	}
	_, err := in.ReadToken()
	return err
}

func (s *Sampler) addObject(t *Type, in *jsontext.Decoder) error {
	t.kinds |= record
	t.AddRecord()
	for in.PeekKind() != '}' {
		key, err := in.ReadToken()
		if err != nil {
			return err
		}
		if err := s.addValue(t.Field(key.String()), in); err != nil {
			return err
		}
	}
	_, err := in.ReadToken()
	return err
}
