package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/shell/lsp"
)

func lspCommand() *cobra.Command {
	var flags confFlags
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor as a language server, on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			settings, err := flags.load()
			if err != nil {
				return err
			}
			stdio := struct {
				io.Reader
				io.WriteCloser
			}{os.Stdin, os.Stdout}
			if !lsp.Serve(settings, stdio, os.Stderr) {
				return exitError{status: exitFailed}
			}
			return nil
		},
	}
	flags.addTo(command)
	command.Flags().Bool("stdio", true, "") // VS Code's client always passes it.
	command.Flags().Lookup("stdio").Hidden = true
	return command
}
