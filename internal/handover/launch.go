package handover

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/cli/go-gh/v2/pkg/config"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// launch opens the page in the browser that gh would choose. It may last as long as the browser does.
//
// gh's own launcher would share our process group, and so Ctrl-C would close all of the person's tabs.
func (s *session) launch(ctx context.Context) error {
	launcher := cmp.Or(os.Getenv("GH_BROWSER"), browserOfGh(), os.Getenv("BROWSER"), systemLauncher())
	// The browser outlives us, so it must not write to our pipes.
	command := fmt.Sprintf("%s '%s' >/dev/null 2>&1", launcher, s.URL+s.BriefPath())
	if _, err := proc.Output(ctx, proc.Cmd{Argv: proc.Shell(command), Shielded: true}); err != nil {
		return fmt.Errorf("run %s: %w", launcher, err)
	}
	return nil
}

// browserOfGh returns the setting of `gh config set browser`, if there is one that can be read.
func browserOfGh() string {
	settings, err := config.Read(nil)
	if err != nil {
		return ""
	}
	launcher, _ := settings.Get([]string{"browser"})
	return launcher
}

func systemLauncher() string {
	switch runtime.GOOS {
	case "darwin":
		return "open"
	case "windows":
		return "rundll32 url.dll,FileProtocolHandler"
	}
	return "xdg-open"
}
