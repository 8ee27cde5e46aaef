package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/buildinfo"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/server"
)

type serveResult struct {
	output.Result
	URL   string `json:"url"`
	Token string `json:"token"`
}

func serveCommand(a *app) *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:     "serve",
		GroupID: groupTools,
		Short:   "Serve the live report, and an HTTP API for other programs",
		Long: `Serve the report and the HTTP API on 127.0.0.1, until interrupted. The report's
address lets one browser in, which can then only read. The API needs the token
that is printed at the start, and whoever has it can run this repository's gates
and bound roles. The server holds no key, so it takes a force or a skip only as a
decision that is already signed.`,
		Example: "  git pdca serve\n  git pdca serve --port 7322 --json",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			p, err := a.project(ctx)
			if err != nil {
				return err
			}
			s, err := server.Listen(server.Checkout{Dir: p.Repo.Top, Base: a.address.base, Program: a.program}, port)
			if err != nil {
				return err
			}
			a.reply(&serveResult{URL: s.URL, Token: s.Token}, func(p *printer) {
				p.line(bold("Report: "), command(s.Address()))
				p.line(bold("API:    "), plain("curl -H 'Authorization: Bearer "+s.Token+"' "+s.URL+"/api/v1/loops"))
				p.line(dim("Press Ctrl-C to stop."))
			})
			// The reply is needed now, and so is not printed again at the end.
			if err := a.report(nil); err != nil {
				return err
			}
			go a.renewAddress(ctx, s)
			a.json, a.jq, a.text = false, "", nil
			return s.Serve(ctx)
		}),
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on this `port` (default: any free one)")
	return a.address.baseFlag(cmd)
}

// renewAddress prints a new address each time that a browser has used up the last.
func (a *app) renewAddress(ctx context.Context, s *server.Server) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.AddressUsed():
			a.prompt().tell(func(p *printer) { p.line(dim("Opened. For another browser: "), command(s.Address())) })
		}
	}
}

func mcpCommand(a *app) *cobra.Command {
	return a.address.baseFlag(&cobra.Command{
		Use:     "mcp",
		GroupID: groupTools,
		Short:   "Let an agent see and do its work on a loop, over MCP",
		Long: `Speak the Model Context Protocol on standard input and output, for the
repository of the current directory. The tools are status, assignment, claim and
gates. None of them makes a decision: a loop gets no further than sign-off.`,
		Example: `  {"mcpServers": {"pdca": {"command": "git", "args": ["pdca", "mcp"]}}}`,
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if a.json || a.jq != "" {
				return fault.Usagef("mcp uses standard output for the protocol, so it takes neither --json nor --jq")
			}
			// Each call opens the repository, so a client is told what is wrong with it.
			return server.MCP(ctx, server.Checkout{Dir: ".", Base: a.address.base, Program: a.program},
				cmp.Or(buildinfo.Version, "source"))
		}),
	})
}
