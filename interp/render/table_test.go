package render

import (
	"reflect"
	"testing"
)

func TestAWideTableFitsTheTerminal(t *testing.T) {
	type trip struct {
		Zone        string
		Rider, Fare int
	}
	type joined struct {
		Key   int
		Value trip
	}
	rows := reflect.ValueOf([]struct {
		Key   string
		Value joined
	}{{"a", joined{7, trip{"Old Town Square", 123456, 15}}}})
	for width, want := range map[int]string{
		0: `Key  Value.Key  Value.Value.Zone  Value.Value.Rider  Value.Value.Fare
───  ─────────  ────────────────  ─────────────────  ────────────────
a            7  Old Town Square              123456                15
`,
		50: `Key  Value.Key  Zone              Rider  Fare
───  ─────────  ───────────────  ──────  ────
a            7  Old Town Square  123456    15
`,
		40: `Key  Value.Key  Zone         Rider  Fare
───  ─────────  ──────────  ──────  ────
a            7  Old Town …  123456    15
`,
		30: `Key  Value.Key  Zone
───  ─────────  ──────────────
a            7  Old Town Squa…
no room for Rider, Fare
`,
	} {
		if got := Table(rows, width); got != want {
			t.Errorf("in %d columns, got\n%swant\n%s", width, got, want)
		}
	}
}

func TestRecordsThatAreTooWideAreTurnedOnTheirSide(t *testing.T) {
	rows := reflect.ValueOf([]struct{ Pickup, Dropoff, Cents int }{{1, 20, 300000000}, {4, 50, 600000000}, {7, 80, 9}})
	want := `row      1
───────  ─────────
Pickup   1
Dropoff  20
Cents    300000000

row      2          3
───────  ─────────  ──
Pickup   4          7
Dropoff  50         80
Cents    600000000  9
`
	if got := GridOf(rows, 24).Text; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAnOuterJoinHasShortHeadingsAndShowsNone(t *testing.T) {
	type shop struct{ Town string }
	type option struct {
		Value shop `ferro:"option"`
		OK    bool
	}
	type sides struct {
		Key   struct{ Cents int } `ferro:"pair"`
		Value option
	}
	rows := []struct {
		Key   int `ferro:"pair"`
		Value sides
	}{{Key: 1}, {Key: 2, Value: sides{Value: option{shop{"Ely"}, true}}}}
	want := "Key  Cents  Town\n───  ─────  ────\n  1      0  None\n  2      0  Ely\n"
	if got := Table(reflect.ValueOf(rows), 0); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestShortHeadingsTellTheSidesOfAJoinApart(t *testing.T) {
	type trip struct{ Fare int }
	rows := reflect.ValueOf([]struct{ Value struct{ Key, Value trip } }{{}})
	want := "Key.Fare  Value.Fare\n────────  ──────────\n       0           0\n"
	if got := Table(rows, 25); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAShortHeadingIsNotTheNameOfAnOuterField(t *testing.T) {
	type pair struct{ Key, Value string }
	rows := reflect.ValueOf([]struct {
		Key   int
		Value pair
	}{{1, pair{"Old Town Square", "b"}}})
	want := "Key  Value.Key     Value.Value\n───  ────────────  ───────────\n  1  Old Town Sq…  b\n"
	if got := Table(rows, 30); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
