package shell

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/ferro/ferro/interp/front/hint"
)

// argumentKind says how a command's argument is completed, and whether it may go on for several lines.
type argumentKind int

const (
	takesWords argumentKind = iota
	takesCode
	takesPath
	takesPathOrCode
	takesCommand
	takesSetting
	takesPool
	takesName
	takesMaster
)

// command is a row of the table behind dispatch, help, completion and the manual.
type command struct {
	name    string
	usage   string // of the argument, which is optional if this starts with a bracket
	takes   argumentKind
	run     func(*Shell, context.Context, string) error
	summary string
}

type commandGroup struct {
	title    string
	commands []command
}

func commandGroups() []commandGroup {
	return []commandGroup{
		{"The shell", []command{
			{"help", "[COMMAND]", takesCommand, (*Shell).help, "list the commands, or explain one"},
			{"quit", "", takesWords, (*Shell).quit, "leave, as Ctrl-D does"},
			{"history", "[N]", takesWords, (*Shell).listHistory, "list the last N inputs, or 20"},
			{"edit", "[N|FILE]", takesPath, (*Shell).edit, "open the last input, input N or a file in $EDITOR, then run it"},
			{"paste", "[FILE]", takesPath, (*Shell).paste, "run all that comes before Ctrl-D, or a file, as one cell"},
			{"load", "FILE", takesPath, (*Shell).load, "run a script and keep its names"},
			{"save", "FILE", takesPath, (*Shell).save, "write the cells so far as a script for ferro run"},
			{"replay", "", takesWords, (*Shell).replay, "run the cells so far afresh, or those of a shell that crashed"},
			{"reset", "", takesWords, (*Shell).reset, "forget every name and cell"},
			{"silent", "", takesWords, (*Shell).toggleSilent, "turn the echo of values off, or on again"},
			{"sh", "COMMAND", takesPath, (*Shell).system, "run a command with sh"},
		}},
		{"Code and data", []command{
			{"doc", "NAME", takesName, (*Shell).doc, "describe an operator, a type, a package or a name of yours"},
			{"type", "EXPR", takesCode, (*Shell).typeOf, "give the type of an expression without running it"},
			{"vars", "", takesWords, (*Shell).listNames, "list what has been declared"},
			{"imports", "", takesWords, (*Shell).listImports, "list the packages in scope"},
			{"require", "MODULE[@VERSION]", takesWords, (*Shell).require, "let imports come from a module"},
			{"reload", "", takesWords, (*Shell).reload, "take the edits made to imported packages and scripts"},
			{"time", "CODE", takesCode, (*Shell).time, "run code and say how long it took"},
			{"profile", "CODE", takesCode, (*Shell).profile, "run an action and say which functions and lines took its time"},
			{"infer", "PATH [KEY=V]", takesPath, (*Shell).infer, "declare the struct for a CSV, JSON Lines or Parquet file"},
			{"describe", "PATH|EXPR", takesPathOrCode, (*Shell).describe, "summarise each column of a file or an RDD"},
			{"plot", "EXPR [> FILE]", takesCode, (*Shell).plot, "draw bars, a histogram, a line or a scatter"},
			{"explain", "RDD", takesCode, (*Shell).explain, "show an RDD's stages, what is kept, and what closures ship"},
		}},
		{"Jobs", []command{
			{"bg", "[EXPR]", takesCode, (*Shell).bg, "run an action in the background, or list those that run"},
			{"fg", "[NAME]", takesWords, (*Shell).fg, "wait for a background action, by default the latest"},
			{"cancel", "[NAME|JOB|all]", takesWords, (*Shell).cancel, "cancel a background action, a job by its number, or all"},
			{"jobs", "[N]", takesWords, (*Shell).listJobs, "list the last N jobs, or 20"},
			{"stages", "[N]", takesWords, (*Shell).listStages, "list the last N stages, or 20"},
			{"executors", "", takesWords, (*Shell).listExecutors, "list the executors"},
			{"storage", "", takesWords, (*Shell).listStorage, "list the cached RDDs"},
			{"pools", "", takesWords, (*Shell).listPools, "list the scheduling pools"},
			{"pool", "NAME [KEY=N]", takesPool, (*Shell).pool, "select a FAIR pool, and set its weight=N and minShare=N"},
			{"connect", "URL", takesMaster, (*Shell).connect, "move to another master, keeping names and RDDs"},
			{"conf", "[KEY]", takesSetting, (*Shell).listSettings, "list what is set, or describe the keys that match"},
		}},
	}
}

func allCommands() (all []command) {
	for _, group := range commandGroups() {
		all = append(all, group.commands...)
	}
	return all
}

func (c command) synopsis() string { return strings.TrimSpace(":" + c.name + " " + c.usage) }

func (c command) needsArgument() bool { return c.usage != "" && c.usage[0] != '[' }

func (c command) call(ctx context.Context, sh *Shell, argument string) error {
	switch {
	case c.usage == "" && argument != "":
		return fmt.Errorf(":%s takes no argument", c.name)
	case c.needsArgument() && argument == "":
		return fmt.Errorf("usage: %s", c.synopsis())
	}
	return c.run(sh, ctx, argument)
}

// splitCommand takes ":name argument" apart. No Go starts with a colon.
func splitCommand(input string) (name, argument string, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(input), ":")
	if end := strings.IndexFunc(rest, unicode.IsSpace); end >= 0 {
		return rest[:end], strings.TrimSpace(rest[end:]), ok
	}
	return rest, "", ok
}

// findCommand takes a command's name or any prefix that only it has.
func findCommand(prefix string) (command, error) {
	var match command
	var names, matches []string
	for _, c := range allCommands() {
		if c.name == prefix {
			return c, nil
		}
		names = append(names, c.name)
		if prefix != "" && strings.HasPrefix(c.name, prefix) {
			match, matches = c, append(matches, ":"+c.name)
		}
	}
	switch nearest := hint.Nearest(prefix, names); {
	case len(matches) == 1:
		return match, nil
	case len(matches) > 1:
		return command{}, fmt.Errorf(":%s could be %s", prefix, strings.Join(matches, " or "))
	case nearest != "":
		return command{}, fmt.Errorf("there is no command :%s; did you mean :%s?", prefix, nearest)
	}
	return command{}, fmt.Errorf("there is no command :%s; :help lists them", prefix)
}
