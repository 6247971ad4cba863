"""What site generators add to Markdown and HTML, as one pattern for each.

One scan from left to right, so that code protects what it shows and a comment hides what it
holds. No construct's body may hold its own opening, which keeps unclosed markup linear.
"""

import re

from polydrift.text.lazy_patterns import lazy_pattern

_CODE_TAGS = "highlight|code-?block|code|mermaid|katex|math"
# Left open, as when prose mentions <title>, these would hide the text that follows.
_SWALLOWING = "button|iframe|nav|noscript|plaintext|script|select|style|template|textarea|title"
_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\}"
_ATTRIBUTE = r"""(?:[\#.][\w:.-]++|[\w-]++=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s{}]++))"""

_TEMPLATES = r"""
    (?P<comment>
        ^[ ]{0,3}<!--.*?(?:-->|\Z)(?:[ \t]*+\n)?
      | <!--(?:(?!<!--).)*?-->
      | \{/\*(?:(?!\{/\*).)*?\*/\}
      | \{\#\s(?:(?!\{\#).)*?\#\}
      | \{::comment\}(?:(?!\{::comment).)*?\{:/(?:comment)?\}
      | \{\{?[%<]-?\s*+comment\s*+-?[%>]\}\}?
        (?:(?!\{[%<]-?\s*+comment).)*?\{\{?[%<]-?\s*+(?:/|end)\s*+comment\s*+-?[%>]\}\}?
    )
  | (?P<listing>
        \{\{?[%<]-?\s*+(?P<listing_tag>CODE_TAGS)\s[^{}]*+\}\}?
        (?P<listed>(?:(?!\{[%<]-?\s*+(?P=listing_tag)\s).)*?)
        \{\{?[%<]-?\s*+(?:/|end)\s*+(?P=listing_tag)\s*+-?[%>]\}\}?
    )
  | (?P<shortcode>\{\{[<%](?:(?!\{\{[<%]).)*?[>%]\}\} | \{%(?:(?!\{%).)*?%\})
  | (?P<variable>\{\{[^{}]*+\}\})
""".replace("CODE_TAGS", _CODE_TAGS)

_MARKDOWN = (
    r"""
    (?P<fence>
        ^[ \t>]*+(?:[-*+][ ]++|\d++[.)][ ]++)?
        (?P<ticks>`{3,}+(?![^\n]*`) | ~{3,}+ | :{3,}+(?=[ ]*+\{[a-z][\w:-]*+\}))(?P<info>[^\n]*+)
        (?P<fenced>(?:\n[^\n]*+)*?)(?:\n[ \t>]*+(?P=ticks)[`~:]*+[ \t]*+$|\Z)
    )
  | (?P<role>\{(?P<role_name>[a-z][\w:+-]*+)\}`(?P<role_body>(?:[^`\n]++|\n(?![ \t]*+\n))++)`)
  | (?P<definition>^[ ]{0,3}(?:\[\^[^\s\[\]]++\]: | :(?=[ \t]++\S))[ \t]*+)
  | (?P<code_component>
        <CodeBlock\b(?:[^<>{}"']++|"[^"]*+"|'[^']*+'|BRACES)*+(?<!/)>
        (?P<children>(?:(?!<CodeBlock\b).)*?)</CodeBlock>
    )
  | (?P<autodoc>
        ^(?P<depth>[ ]*+):::[ ][^\n]++\n++(?P=depth)[ \t]++
        (?:handler|options|selection|rendering):[^\n]*+(?:\n++(?P=depth)[ \t][^\n]*+)*+
    )
  | (?P<literal>\\[^\n{] | (?P<tick>`++)(?:[^`\n]++|\n(?![ \t]*+(?:\n|```))|(?!(?P=tick)(?!`))`++)*+
        (?P=tick) | `++)
  | (?P<pre><pre\b(?:(?!<pre\b).)*?</pre>)
  | (?P<admonition>
        ^(?P<margin>[ \t]*+)(?:
            (?:!!!|\?\?\?\+?)[ ]*+[\w-]++ | ===[+!]*+(?=[ ]++")
          | (?::{3,}+|/{3,}+)[ ]*+(?:\{?[\w.-]++\}?)?
        )(?P<label>[^\n]*+)
    )
  | (?P<component>
        </?(?!(?:BR|H[1-6R]|LI|P|T[DHR])\b)
        (?:[A-Z][\w.]*+(?:[^<>{}"'\n]++|\n(?![ \t]*+\n)|"[^"]*+"|'[^']*+'|BRACES)*+)?>
    )
  | (?P<unseen>
        <(?P<element>script|style)\b(?:(?!<(?P=element)).)*?</(?P=element)>
      | </?(?:SWALLOWING)(?:\s[^<>]*+)?>
      | ^import[ ](?:[\w\s{},*$]{1,500}?[ ]from[ ])?['"][^\n]*+
      | ^export[ ](?:const|default|function|let)[ ][^\n]*+(?:\n(?:\n*+[ \t})\]]|[^\n])[^\n]*+)*+
      | ^[ \t]*+\$\$(?:(?!\$\$|\n\n).)*+\$\$
      | ^(?:[*-]|1\.)[ ][^\n]*+\n\{:toc\}
      | ^[ \t]*+(?:\[\[?_?(?i:toc)_?\]\]?$ | \*\[[^\]\n]++\]:[^\n]*+)
      | ^[ \t]*+(?:-++8<-[^\n]*+ | \{[*!][^\n]*[*!]\})
      | \{:[^{}\n]*+\} | \{[ ]*+(?:ATTRIBUTE[ ]*+)++\\?\}
      | \[!(?i:note|tip|important|warning|caution)\]
      | \[\^[^\s\[\]]++\]
      | (?<=[-*+][ ]):[ ]
      | ^[ \t]*+<<<[ ]++[@./\w][^\n]*+
      | ^\([^\s()][^\n()]*+\)=[ \t]*+$ | ^\+\+\+(?:[ ]++\{[^\n]*+)?$
      | ^(?<!\d\n)%(?:[ ](?!\d)[^\n]*+)?$
      | (?<=[-*+][ ])\[[ xX]\][ ]
      | :(?:material|fontawesome|octicons|simple)-[\w-]++:
    )
  | """.replace("BRACES", _BRACES)
    .replace("ATTRIBUTE", _ATTRIBUTE)
    .replace("SWALLOWING", _SWALLOWING)
    + _TEMPLATES
)
_FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE
# What any construct starts with. It spares most characters and lines the trial of every branch.
_START = r"(?:^(?=[- \t>*+\d~:!?=/$(%]|import|export)|(?=[\\`<{\[:])(?!:[^ mfos]))"
HTML_SYNTAX = lazy_pattern(
    rf"{_START}(?:(?P<literal><(?P<tag>pre|code)\b(?:(?!<(?P=tag)\b).)*?</(?P=tag)>)|{_TEMPLATES})",
    _FLAGS,
)
MARKDOWN_SYNTAX = lazy_pattern(f"{_START}(?:{_MARKDOWN})", _FLAGS)
MDX_SYNTAX = lazy_pattern(f"{_START}(?:{_MARKDOWN}|(?P<expression>{_BRACES}))", _FLAGS)
