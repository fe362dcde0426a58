package commands

import "github.com/footfall/footfall/redistest/internal/session"

func trackingCommands() []command {
	return []command{
		{"client|tracking", -3, noScript, nil, clientTracking},
		{"client|caching", 3, noScript, nil, clientCaching},
		{"client|getredir", 2, noScript, nil, clientGetRedir},
		{"client|trackinginfo", 2, noScript, nil, clientTrackingInfo},
	}
}

func clientTracking(c *client, args []string) error {
	next := session.Tracking{On: true}
	for opts := options(args[3:]); opts.more(); {
		name := opts.name()
		switch {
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
			if next.Redirect != 0 {
				return errorf("A client can only redirect to a single other client")
			}
			id, err := parseInt(opts.next())
			if err != nil {
				return err
			}
			if c.Server.Client(id) == nil {
				return errorf("The client ID you want redirect to does not exist")
			}
			next.Redirect = id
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

func clientGetRedir(c *client, _ []string) error {
	c.Out.Int(c.Redirect())
	return nil
}

func clientTrackingInfo(c *client, _ []string) error {
	t := c.Tracking()
	var flags []string
	add := func(flag string, on bool) {
		if on {
			flags = append(flags, flag)
		}
	}
	add("off", !t.On)
	add("on", t.On)
	add("bcast", t.Broadcast)
	add("optin", t.OptIn)
	add("caching-yes", t.OptIn && t.Opted)
	add("optout", t.OptOut)
	add("caching-no", t.OptOut && t.Opted)
	add("noloop", t.NoLoop)
	add("broken_redirect", t.Redirect != 0 && c.Server.Client(t.Redirect) == nil)

	c.Out.Map(3)
	c.Out.Key("flags").Set(len(flags))
	for _, flag := range flags {
		c.Out.Bulk(flag)
	}
	c.Out.Key("redirect").Int(c.Redirect())
	c.Out.Key("prefixes").Bulks(t.Prefixes)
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
