package effects

// class is a set of variables and values that may refer to the same memory, as a node of a union-find forest.
// A nil *class stands for a value that refers to nothing.
type class struct {
	parent *class

	// These are kept in the root. They mean what Writes and Overwrites do in a decl.Use.
	written, overwritten bool
}

func (c *class) root() *class {
	for c.parent != nil {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
		c = c.parent
	}
	return c
}

// join makes one class of those that are not nil, and returns it.
func join(classes ...*class) (joined *class) {
	for _, c := range classes {
		switch {
		case c == nil:
		case joined == nil:
			joined = c.root()
		case c.root() != joined:
			joined.mark(c.root().written, c.root().overwritten)
			c.root().parent = joined
		}
	}
	return joined
}

func (c *class) mark(written, overwritten bool) {
	if c != nil {
		root := c.root()
		root.written = root.written || written
		root.overwritten = root.overwritten || overwritten
	}
}

// write notes a write to any part of the class's memory.
func (c *class) write() { c.mark(true, true) }
