"""Lets through the TeX that only draws. MathJax also has commands that link, load and define."""

import re

from retenu.system.text import one_line

_COMMANDS = """
alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu
xi omicron pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega digamma Gamma
Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varPi
varSigma varPhi varPsi varOmega aleph beth hbar hslash ell wp Re Im imath jmath partial nabla infty

frac dfrac tfrac cfrac binom dbinom tbinom sqrt over atop choose stackrel overset underset substack
sum prod coprod int iint iiint oint bigcup bigcap bigvee bigwedge bigoplus bigotimes bigodot
bigsqcup biguplus limits nolimits operatorname mathop mathrel mathbin mathord mathopen mathclose
arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup
ln log max min Pr sec sin sinh sup tan tanh mod bmod pmod

pm mp times div cdot ast star circ bullet oplus ominus otimes oslash odot cap cup uplus sqcap sqcup
vee wedge lor land lnot neg setminus smallsetminus backslash dagger ddagger diamond wr ltimes rtimes
le leq ge geq leqslant geqslant lt gt ne neq ll gg lesssim gtrsim nleq ngeq equiv sim simeq approx
cong propto asymp doteq triangleq coloneqq prec succ preceq succeq subset supset subseteq supseteq
subsetneq supsetneq nsubseteq sqsubseteq sqsupseteq in ni notin not mid nmid parallel perp models
vdash dashv vDash top bot forall exists nexists emptyset varnothing complement therefore because
angle triangle triangleleft triangleright square blacksquare Box Diamond checkmark prime colon
flat natural sharp intercal dots ldots cdots vdots ddots dotsb dotsc dotsm cdotp ldotp

to gets mapsto longmapsto implies impliedby iff leftarrow rightarrow leftrightarrow Leftarrow
Rightarrow Leftrightarrow longleftarrow longrightarrow longleftrightarrow Longleftarrow
Longrightarrow Longleftrightarrow uparrow downarrow updownarrow Uparrow Downarrow nearrow searrow
swarrow nwarrow hookleftarrow hookrightarrow twoheadrightarrow rightleftharpoons rightharpoonup
leadsto xleftarrow xrightarrow

left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr bigm langle rangle
lceil rceil lfloor rfloor lbrace rbrace lbrack rbrack vert Vert lvert rvert lVert rVert
hat widehat tilde widetilde bar vec dot ddot dddot acute grave breve check mathring overline
underline overbrace underbrace overleftarrow overrightarrow boxed cancel
mathbb mathbf mathcal mathfrak mathit mathnormal mathrm mathscr mathsf mathtt boldsymbol pmb bf it
rm cal sf tt text textbf textit textrm textsf texttt textnormal mbox hbox displaystyle textstyle
scriptstyle scriptscriptstyle small large quad qquad enspace thinspace phantom vphantom hphantom
mathstrut begin end hline cr tag notag nonumber
"""
_ENVIRONMENTS = """
align align* aligned alignat alignat* alignedat array bmatrix Bmatrix cases eqnarray eqnarray*
equation equation* gather gather* gathered matrix multline multline* pmatrix smallmatrix split
subarray vmatrix Vmatrix
"""
_KNOWN = {*_COMMANDS.split(), *"\\{}|,;:! %&#_"}
_KNOWN_ENVIRONMENTS = set(_ENVIRONMENTS.split())
_COMMAND = re.compile(r"\\([a-zA-Z]+|.?)")
_ENVIRONMENT = re.compile(r"\\(?:begin|end)(?![a-zA-Z]) ?(?:\{([^{}]*)\})?")
_REFUSED = re.compile(r"[`$%#]|\^\^|://")  # looked for outside the commands
# A reader with no formulas sees Markdown here, as Joplin does when it looks for pictures to fetch.
# TeX ignores the space that breaks up such markup.
_MARKUP = re.compile(r"<(?! )|\](?=[(\[:])|[!\[^](?=\[)|:(?=:)|\{(?=\{)|&(?=\w+;)")


def formula(tex: str, delimiter: str, *, in_table: bool = False) -> str | None:
    """The formula on one line, between its delimiters. None if it must not be rendered."""
    tex = one_line(tex)
    if not tex or _REFUSED.search(_COMMAND.sub(" ", tex)):
        return None
    if not _KNOWN.issuperset(_COMMAND.findall(tex)):
        return None
    if not _KNOWN_ENVIRONMENTS.issuperset(_ENVIRONMENT.findall(tex)):
        return None
    if in_table:
        tex = _COMMAND.sub(lambda m: r"\Vert " if m[1] == "|" else m[0], tex)
        tex = tex.replace("|", r"\vert ")
    tex = _MARKUP.sub(r"\g<0> ", tex)
    # After a space or a backslash, a dollar sign would not close the formula.
    return delimiter + tex + ("{}" if tex.endswith((" ", "\\")) else "") + delimiter
