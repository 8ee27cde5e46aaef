package cli

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/buildinfo"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

type versionResult struct {
	output.Result
	Version      string `json:"version"`
	Repository   string `json:"repository,omitempty"`
	BundleFormat int    `json:"bundle_format"`
}

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		GroupID: groupSetup,
		Short:   "Print the version, and the bundle format that it reads and writes",
		Args:    cobra.NoArgs,
		RunE: a.run(func(context.Context, []string) error {
			replyVersion(a)
			return nil
		}),
	}
}

func replyVersion(a *app) {
	data := &versionResult{Version: buildinfo.Version, Repository: buildinfo.Repository, BundleFormat: record.Format}
	origin := "a release of " + data.Repository
	if data.Repository == "" {
		origin = "built from source"
	}
	if info, ok := debug.ReadBuildInfo(); ok && data.Version == "" {
		data.Version = info.Main.Version
	}
	a.reply(data, func(p *printer) {
		p.line(plain(fmt.Sprintf("%s %s, %s", a.program, data.Version, origin)))
		p.line(plain(fmt.Sprintf("reads and writes bundle format %d", data.BundleFormat)))
	})
}
