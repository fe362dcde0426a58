package resp

import "strconv"

// Reply writes r in the writer's protocol, whichever one r's kinds belong to.
func (w *Writer) Reply(r Reply) {
	const formatPrefix = len("txt:")
	switch {
	case r.Null && r.Kind == '*':
		w.NullArray()
	case r.Null:
		w.Null()
	case r.IsAggregate():
		w.aggregate(r)
	case r.Kind == '-':
		w.Error(r.Text)
	case r.Kind == '=' && w.RESP3:
		blob(w, '=', r.Text)
	case r.Kind == '=':
		w.Bulk(r.Text[formatPrefix:])
	case r.Kind == '#' && !w.RESP3:
		truth, _ := strconv.ParseBool(r.Text)
		w.Bool(truth)
	case r.Kind == '$' || !w.RESP3 && (r.Kind == ',' || r.Kind == '('):
		w.Bulk(r.Text)
	default:
		w.Buf = append(w.Buf, r.Kind)
		w.Buf = append(w.Buf, r.Text...)
		w.Buf = append(w.Buf, "\r\n"...)
	}
}

func (w *Writer) aggregate(r Reply) {
	switch {
	case r.Kind == '%':
		w.Map(len(r.Items) / 2)
	case w.RESP3:
		w.header(r.Kind, int64(len(r.Items)))
	default:
		w.Array(len(r.Items))
	}
	for _, item := range r.Items {
		w.Reply(item)
	}
}
