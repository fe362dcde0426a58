package commands

import "github.com/footfall/footfall/redistest/internal/session"

func trackingCommands() []command {
	return []command{
		{"client|tracking", -3, noScript, nil, clientTracking},
		{"client|caching", 3, noScript, nil, clientCaching},
	}
}

func clientTracking(c *client, args []string) error {
	next := session.Tracking{On: true}
	for opts := options(args[3:]); opts.more(); {
		switch name := opts.name(); {
		case name == "bcast":
			next.Broadcast = true
		case name == "optin":
			next.OptIn = true
		case name == "optout":
			next.OptOut = true
		case name == "noloop":
			next.NoLoop = true
		case name == "prefix" && opts.more():
			next.Prefixes = append(next.Prefixes, opts.next())
		case name == "redirect" && opts.more():
			return errLacks("client tracking redirect")
		default:
			return errSyntax
		}
	}
	switch keyword(args[2]) {
	case "off":
		c.StopTracking()
	case "on":
		if err := c.StartTracking(next); err != nil {
			return err
		}
	default:
		return errSyntax
	}
	c.Out.OK()
	return nil
}

func clientCaching(c *client, args []string) error {
	switch answer := keyword(args[2]); {
	case !c.Tracking().On:
		return errorf("CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case answer == "yes" && !c.Tracking().OptIn:
		return errorf("CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case answer == "no" && !c.Tracking().OptOut:
		return errorf("CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	case answer != "yes" && answer != "no":
		return errSyntax
	}
	c.Opt()
	c.Out.OK()
	return nil
}
