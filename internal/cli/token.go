package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

func tokenCommand() *cobra.Command {
	var flags confFlags
	command := &cobra.Command{
		Use:   "token [flags]",
		Short: "Print the password of the web pages",
		Long: "Token prints the password of the web pages of every process that has the secret.\n" +
			"Whoever has only the token can look at the pages and cancel jobs, but cannot run code.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			settings, err := flags.load()
			if err != nil {
				return err
			}
			security, err := transport.LoadSecurity(settings)
			if err != nil {
				return exitError{exitUsage, err}
			}
			if security.Secret == nil {
				return exitError{exitUsage, fmt.Errorf("there is no secret to make the token from: set %s or %s. "+
					"Pages with no secret need no password", conf.SecretFile.Key, transport.SecretVariable)}
			}
			fmt.Println(security.PageToken())
			return nil
		},
	}
	flags.addTo(command)
	return command
}
