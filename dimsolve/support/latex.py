"""Any text as LaTeX that every engine sets without a package."""

import re
import unicodedata
from fractions import Fraction

# Each word is a character, and then the name of its command.
_MATH = (
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu µmu νnu ξxi πpi ρrho "
    "σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ℓell "
    "≤leq ≥geq ≠neq ≈approx ≡equiv ±pm ×times ·cdot ÷div ∞infty √surd ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ⊇supseteq "
    "∪cup ∩cap ∅emptyset ∧wedge ∨vee ¬neg ⊕oplus ⊥bot ⊤top ∀forall ∃exists →rightarrow ←leftarrow ↔leftrightarrow "
    "∗ast †dagger ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ⟨langle ⟩rangle …ldots"
)
_TEXT = (
    r"\textbackslash ^textasciicircum ~textasciitilde <textless >textgreater |textbar `textasciigrave "
    "'textquotesingle –textendash —textemdash ‘textquoteleft ’textquoteright “textquotedblleft ”textquotedblright "
    "°textdegree §S £pounds €texteuro ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi"
)
# Braces keep a row's first character from being read as an option of \\, and keep dashes and quotes from joining.
_SPELLED = (
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {word[0]: f"$\\{word[1:]}$" for word in _MATH.split()}
    | {word[0]: f"\\{word[1:]}{{}}" for word in _TEXT.split()}
    | {character: f"$^{digit}$" for digit, character in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {character: f"$_{digit}$" for digit, character in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {'"': r"\texttt{\char34}", "-": "-{}", "−": "$-$", "\N{NBSP}": "~"}
)
_GREEK = {word[1:] for word in _MATH.split() if "GREEK" in unicodedata.name(word[0])} | {"ell"}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def latex(text: str) -> str:
    """Write any text so that LaTeX sets it as it stands."""
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def variable(name: str) -> str:
    r"""Write a parameter's name as mathematics.

    >>> print(*map(variable, ["n", "gamma", "k_1", "list_size"]))
    $n$ $\gamma$ $k_{1}$ $\mathit{list\_size}$
    """
    found = re.fullmatch(r"([A-Za-z][A-Za-z_]*?)_?([0-9]*)", name)
    if not found:
        return latex(name)
    word, index = found.groups()
    if len(word) == 1:
        sign = word
    elif word in _GREEK:
        sign = f"\\{word}"
    else:
        sign = f"\\mathit{{{latex(word)}}}"
    return f"${sign}_{{{index}}}$" if index else f"${sign}$"


def number(value: object) -> str | None:
    """Write a number, or a tuple of numbers, as mathematics. Return None for anything else."""
    if not isinstance(value, int | float | Fraction | tuple):
        return None
    text = str(value)
    if not re.fullmatch(r"[-0-9./(), ]+", text):
        return None
    return text if text.isdecimal() else f"${text}$"  # digits look the same either way


def _character(character: str) -> str:
    if character in _SPELLED or character.isascii():
        return _SPELLED.get(character, character)
    decomposed = unicodedata.normalize("NFD", character)
    letter, marks = decomposed[0], decomposed[1:]
    if letter.isascii() and letter.isalpha() and marks in _ACCENTS:
        return f"\\{_ACCENTS[marks]}{{{letter}}}"
    # A Unicode engine leaves it to the font; pdfLaTeX would stop.
    return f"{{\\ifdefined\\Umathcode {character}\\else U+{ord(character):04X}\\fi}}"
