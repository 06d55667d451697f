package tier

import "context"

// Prebuilt holds plugins that another process has compiled for this one, by the hash of their units.
type Prebuilt map[string][]byte

// Prebuild compiles a unit for another process, and does not load it.
func (l *Loader) Prebuild(ctx context.Context, text string, into Prebuilt) error {
	image, err := l.Compiler.Build(ctx, text)
	if err != nil {
		return located(err)
	}
	into[hashOf(text)] = image
	return nil
}

// LoadPrebuilt returns nil unless the unit is among the loader's prebuilt plugins, and loads.
func (l *Loader) LoadPrebuilt(text string) *Unit {
	if len(l.Prebuilt) == 0 || l.Mode == Interpreted {
		return nil
	}
	image := l.Prebuilt[hashOf(text)]
	if image == nil {
		return nil
	}
	unit, err := l.open(image, text)
	if err != nil && l.Warn != nil {
		l.Warn(err)
	}
	return unit
}
