package interp

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ferro/ferro/core/profile"
	"github.com/ferro/ferro/interp/front/abi"
)

// ProfileEntry is the time that tasks spent in one of the user's functions, or in a part of the engine.
// It leaves out the user's other functions that it calls.
type ProfileEntry struct {
	Name  string
	Time  time.Duration
	Lines []ProfileLine // The longest is first. The engine has none.
}

// ProfileLine is the part of a function's time that one line took.
type ProfileLine struct {
	Place, Text string
	Time        time.Duration
	Callee      string // The library function that took more than half of Time, if there is one.
}

// Profile puts samples in the user's terms, longest first.
func (s *Session) Profile(samples []profile.Sample) (entries []ProfileEntry) {
	samples = slices.Clone(samples)
	for i, sample := range samples {
		// Code that lowering adds after a line, such as the end of a loop, may be attributed to the next line. If that is
		// empty, the sample is moved back.
		if text := s.sources.ByKey(sample.File); text != nil && sample.Line > 1 && text.Line(sample.Line) == "" {
			samples[i].Line--
		}
	}
	for name, own := range groupSamples(samples, s.functionOf) {
		entry := ProfileEntry{Name: name, Time: totalTime(own)}
		for place, onLine := range groupSamples(own, s.placeOf) {
			if place != "" {
				entry.Lines = append(entry.Lines, s.profileLine(place, onLine))
			}
		}
		slices.SortFunc(entry.Lines, func(a, b ProfileLine) int { return cmp.Compare(b.Time, a.Time) })
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b ProfileEntry) int { return cmp.Compare(b.Time, a.Time) })
	return entries
}

func (s *Session) profileLine(place string, samples []profile.Sample) ProfileLine {
	text := s.sources.ByKey(samples[0].File).Line(samples[0].Line)
	line := ProfileLine{Place: place, Text: strings.TrimSpace(text), Time: totalTime(samples)}
	byCallee := groupSamples(samples, func(sample profile.Sample) string { return sample.Callee })
	for _, callee := range slices.Sorted(maps.Keys(byCallee)) {
		if 2*totalTime(byCallee[callee]) > line.Time && !strings.HasPrefix(callee, "main.") {
			line.Callee = abi.Unmark(callee[strings.LastIndex(callee, "/")+1:])
		}
	}
	return line
}

func (s *Session) placeOf(sample profile.Sample) string {
	if text := s.sources.ByKey(sample.File); text != nil {
		return fmt.Sprint(text.Name, ":", sample.Line)
	}
	return ""
}

// An inlined function's name starts with those of its callers. So declaredName matches the last name that has
// abi.Mark, and any method name after it. The compiler gives a function literal a literalName in the method's place.
var (
	declaredName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`.*[.*(]_?([\pL\pN_]+)` + abi.Mark + `[0-9v]+(?:\[\.\.\.\])?\)?(\.\pL[\pL\pN_]*)?`)
	})
	literalName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.func\d+$`) })
)

// functionOf returns the user's name for a sample's function. A literal is named after the function around it, or else
// after its place.
func (s *Session) functionOf(sample profile.Sample) string {
	if sample.File == "" {
		return "(" + sample.Function + ")"
	}
	match := declaredName().FindStringSubmatch(sample.Function)
	if match == nil {
		return "lambda at " + s.placeOf(sample)
	}
	if literalName().MatchString(match[2]) {
		return match[1]
	}
	return match[1] + match[2]
}

func groupSamples(samples []profile.Sample, key func(profile.Sample) string) map[string][]profile.Sample {
	groups, keys := map[string][]profile.Sample{}, map[profile.Place]string{}
	for _, sample := range samples {
		name, isKnown := keys[sample.Place]
		if !isKnown {
			name = key(sample)
			keys[sample.Place] = name
		}
		groups[name] = append(groups[name], sample)
	}
	return groups
}

func totalTime(samples []profile.Sample) (total time.Duration) {
	for _, sample := range samples {
		total += sample.Time
	}
	return total
}
