"""The words that tell a form's keys from its values, in English, French and German."""

import re
import unicodedata
from functools import lru_cache

from analysis.forms import thresholds as th
from analysis.text import patterns

# Nouns that name a piece of information on invoices, applications, tax forms and letters.
_NOUNS = """
    account acct address age agency agent amount applicant approval approved attention attn author
    authorized balance bank bic birth birthday branch brand budget buyer carrier cash category cc
    change charge charges citizenship city class client code color colour comments company contact
    cost country county currency customer date dated deadline delivery department deposit dept
    description destination discount division dob due duration ein email employee employer exp
    expiration expires expiry fax fee file firm freight from gender height hours hrs iban id income
    initials invoice issued item job language length licence license location manager manufacturer
    method mobile model name nationality net no notes number occupation order organisation
    organization owner paid passport patient pay payee payer payment period phone place policy
    position postcode prepared price priority product project purpose qty quantity rate re reason
    received recipient ref reference region relationship remarks requested salary salesperson seller
    sender sex shipping signature signed size source ssn state status street subject submitted
    subtotal supervisor supplier surname swift tax tel telephone terminal terms time tip title to
    total type unit value vat vendor version via volume wages website weight width year zip
    credit debit interest money withdrawal original director completed initiated tested reported
    revised filed verified
    activity allowance analysis area assignment attendance audience beneficiary benefit bonus
    capacity caller certificate claim commission completion condition consignee contract contractor
    copies course coverage deduction degree designation diagnosis diameter dimension distribution
    dosage earnings education equipment estimate event explanation facility frequency grade
    group holder hospital identification institution instructions insured insurer investigator
    justification landlord lender level limit lot market material medication nature objective office
    officer operator origin originator overtime percentage physician port premium principal program
    programme provider publication recommendation registration rent representative request
    quotation quote receipt conclusion procedure report gst cgst sgst igst hst pst
    requirement residence result room route school shipper specification sponsor summary
    temperature tenant territory topic vehicle venue vessel warehouse witness
    acompte adresse avoir banque civilite commande commune compte courriel destinataire devis
    echeance employeur entreprise expediteur facture fonction fournisseur ht immatriculation lieu
    livraison matricule montant motif naissance nationalite ne nee nom numero objet paiement pays
    periode portable postal prenom prenoms prix profession quantite reglement remise revenu sexe
    siren siret situation societe solde statut taux ttc tva ville
    anciennete ape categorie coefficient contrat emploi entree naf qualification salaire securite
    abteilung anrede ansprechpartner arbeitgeber bearbeiter beruf betreff blz brutto familienstand
    firma geboren gesamt geschlecht gutschrift kunde land lieferant menge mwst netto ort plz rabatt
    angebot auftrag bestellung lieferschein rechnung
    staatsangehorigkeit strasse telefon telefax ust versand wohnort zahlbar zeichen
"""
NOUNS = frozenset(_NOUNS.split())
# German runs its nouns together: Rechnungsnummer, Geburtsdatum.
_COMPOUND = re.compile(
    r"(nummer|nr|datum|betrag|summe|name|adresse|anschrift|sort|steuer|preis|zeitraum|sart|sziel"
    r"|inhaber|kosten|leitzahl|bedingungen|termin|kontostand|saldo)$"
)
# Words that go with those nouns in a label.
_QUALIFIERS = """
    of by for and or the in at per first last middle full given family home work cell mailing
    billing bill ship sold grand sub gross sales purchase start end ending issue effective social
    security marital serial card check po your our e mail opening closing previous
    de du des d la le l a au et n sous
    der des und fur ihr ihre unser unsere am
"""
QUALIFIERS = frozenset(_QUALIFIERS.split())
# Words that a sentence has and a label has not.
_CLAUSE_WORDS = """
    i we he she they it is are was were has have had that which said says wrote following follows
    but thus namely these this there dear
    je nous il elle ils est sont que qui dit suivant suivants suivante suivantes suit voici
    ich wir er es ist sind dass sagte folgt folgende folgenden folgendes
"""
CLAUSE_WORDS = frozenset(_CLAUSE_WORDS.split())
# Words that show text in capitals to be a sentence.
_FUNCTION_WORDS = CLAUSE_WORDS | {"the", "and", "be", "not", "you", "must", "should", "will"}
_DIVISION = re.compile(
    r"(chap(ter|itre)|kapitel|section|part|step|appendix|article|page|seite)"
    r"\.? ?([A-Z]?-?[\d.]+|[IVX]+|[A-Z])\b",
    re.IGNORECASE,
)
_LETTERS = re.compile(r"[^\W\d_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_ASIDE = re.compile(
    r"\(.*?\)|^\W*\d{1,2}[a-z]?[.)]? (?=\D)|^[1l] ?\d (?=[A-Z])|^[a-z] (?=[A-Z])|\d[\d.,]* ?%"
)
_BOX_NUMBER = re.compile(
    r"(?:[1l] ?)?(?:\d{1,2}(?:[a-z]|[A-Z](?=\.))?|[a-z])(?:[.)]? [A-Z][a-z]|\. [A-Z]{3})"
)
_ITEM_NUMBER = re.compile(r"\d{1,2}[a-z]?[.)]?")
_ENUMERATOR = re.compile(r"\([1-9a-h]\)|[1-9]\.")
_ANSWER = re.compile(r"(?i)yes|no|oui|non|ja|nein|n/a|[$€£]?\d[\d.,/-]*")
_STREET = re.compile(
    r"\d+,? ((rue|avenue|boulevard|chemin) .*"
    r"|.+ (street|place|road|lane|avenue|drive|st|rd|ave|blvd)\.?)$",
    re.IGNORECASE,
)
_PARTY = re.compile(
    r"(bill|billed|ship|sold|deliver|remit|invoice) to|(facture|livre) a|destinataire"
    r"|(\w+ )*(billing|shipping|delivery|mailing|recipient|customer|service) address"
    r"|adresse de \w+|(rechnungs|liefer)(adresse|anschrift)"
)
_COPIES = re.compile(r"b?cc?|(copy|copies|copie|kopie)( to| a| an)?|distribution|verteiler")
_TEXT_NOUN = re.compile(
    r"(comment|remark|description|explanation|instruction|justification|objective|purpose|reason"
    r"|recommendation|requirement|observation|conclusion|procedure|commentaire)s?"
    r"|bemerkung(en)?"
)
_PAGE = re.compile(r"(?:page|seite|p\.) ?\d+ ?(?:of|/|sur|von) ?\d+", re.IGNORECASE)
_UNIT = re.compile(
    r"(?:years?|months?|weeks?|days?|hours?|ans|mois|jours|jahre|monate|tage|mm|cm|kg|mg|lbs?)\.?",
    re.IGNORECASE,
)
_DATE_FORMAT = re.compile(r"(?:[\W1]*(?:mm|dd|jj|tt|yy(?:yy)?|aaaa|jjjj))+\W*", re.IGNORECASE)
_INSTRUCTION = re.compile(r"\([^\d()]*[^\W\d]{2} [^\d()]+\)\W?|\(([a-z]{4,}|Optional)\)")
_DATUM = re.compile(r"\d|\w@\w")
_NUMBER_SIGN = re.compile(r"(#|\bn[°º]|\b(no|nr)\.)$", re.IGNORECASE)
_TOTAL = re.compile(r"total|summe|gesamt|betrag|^(tax|vat|tva|mwst|ust|due|net|gross|balance)$")


@lru_cache(maxsize=4096)
def terms(text: str) -> tuple[str, ...]:
    """Its words in lower case without accents, less asides such as "(optional)" or "12a."."""
    plain = unicodedata.normalize("NFKD", (_ASIDE.sub(" ", text).strip() or text).casefold())
    return tuple(_LETTERS.findall(_ACCENTS.sub("", plain)))


def _is_noun(term: str) -> bool:
    return term in NOUNS or term.removesuffix("s") in NOUNS or bool(_COMPOUND.search(term))


@lru_cache(maxsize=4096)
def has_noun(text: str) -> bool:
    """Whether the noun of a label is anywhere in it."""
    return any(_is_noun(term) for term in terms(text) if term not in ("to", "from", "no", "re"))


def has_word(text: str) -> bool:
    """Whether it starts with a word, as "Form 5558" does and "A12" does not."""
    first = text.split()[0]
    return first.isalpha() and len(first) >= th.MIN_PROMPT_LENGTH


@lru_cache(maxsize=4096)
def has_colon(text: str) -> bool:
    return text.rstrip("*$€£ ").endswith((":", "："))


def has_box_number(text: str) -> bool:
    """Whether it starts like the label of a box on a tax form: "7 Tips" or "b. Employer"."""
    return bool(_BOX_NUMBER.match(text))


def is_item_number(text: str) -> bool:
    return bool(_ITEM_NUMBER.fullmatch(text))


def is_number(text: str) -> bool:
    """Whether it is figures, or one word that is mostly figures, as a tax number is."""
    is_code = " " not in text and 2 * sum(map(str.isdigit, text)) > len(text)
    return is_code or not patterns.has_letters(text)


def is_street(text: str) -> bool:
    return bool(_STREET.match(text))


@lru_cache(maxsize=4096)
def is_data(text: str) -> bool:
    """Whether it holds a number, a date or a mail address, other than a label's own numbering."""
    if is_street(text):
        return True
    return bool(_DATUM.search(_ASIDE.sub(" ", text) if patterns.has_letters(text) else text))


@lru_cache(maxsize=4096)
def is_known_label(text: str) -> bool:
    """Whether it is made of nothing but the words of labels: "Date of birth"."""
    words = terms(text)
    known = all(_is_noun(word) or word in QUALIFIERS for word in words)
    return known and any(map(_is_noun, words)) and not is_data(text)


@lru_cache(maxsize=4096)
def is_label_like(text: str) -> bool:
    """Whether it is short, and starts or ends with a label's noun: "Coupon issue date"."""
    words = terms(text)
    if not 0 < len(words) <= th.MAX_LABEL_WORDS or is_data(text) or is_clause(text):
        return False
    return ends_with_noun(text) or (_is_noun(words[0]) and words[0] not in ("no", "to", "from"))


def ends_with_noun(text: str) -> bool:
    """Whether it ends as a label does: in one of their nouns, in "by" or "to", or in "#"."""
    is_named = any(_is_noun(word) or word in ("by", "to") for word in terms(text)[-1:])
    return is_named or ends_with_number_sign(text)


def ends_with_number_sign(text: str) -> bool:
    return bool(_NUMBER_SIGN.search(text))


@lru_cache(maxsize=4096)
def is_clause(text: str) -> bool:
    words = terms(text)
    allowed = len(words) < 3 and any(map(_is_noun, words))  # as in "IT department"
    return len(words) > 2 * th.MAX_LABEL_WORDS or sum(w in CLAUSE_WORDS for w in words) > allowed


def is_caption(text: str) -> bool:
    """Whether it numbers a table, a figure or a division of the document."""
    return bool(patterns.caption_label(text) or _DIVISION.match(text))


@lru_cache(maxsize=4096)
def is_sentence(text: str) -> bool:
    """Whether it reads as running text."""
    words = text.split()
    if text.isupper() and len(words) >= th.SENTENCE_WORDS:
        return sum(word.lower() in _FUNCTION_WORDS for word in words) >= 2
    uncapitalised = sum(word[0].isalpha() and not word[0].isupper() for word in words)
    return len(words) >= th.SENTENCE_WORDS and 2 * uncapitalised >= len(words)


def starts_in_lower_case(text: str) -> bool:
    """Apart from the letter that numbers a box on some forms."""
    return text[0].islower() and not _ASIDE.match(text)


def introduces_party(text: str) -> bool:
    """Whether a name and an address are to follow, as after "Bill to"."""
    return bool(_PARTY.fullmatch(" ".join(terms(text))))


def introduces_names(text: str) -> bool:
    """Whether the names of those who get a copy are to follow."""
    return bool(_COPIES.fullmatch(" ".join(terms(text))))


def introduces_text(text: str) -> bool:
    """Whether sentences are to follow, as after "Remarks"."""
    words = terms(text)
    return 0 < len(words) <= 3 and bool(_TEXT_NOUN.fullmatch(words[-1]))


def is_no_entry(key: str, text: str) -> bool:
    """Whether it is a conjunction, a page or item number, or the X that shows where to sign."""
    if text == "X":
        return "signature" in terms(key)
    is_word = text in ("of", "or", "and", "the", "to", "for")
    return is_word or is_page_number(text) or bool(_ENUMERATOR.fullmatch(text))


def is_page_number(text: str) -> bool:
    return bool(_PAGE.fullmatch(text))


def is_answer(text: str) -> bool:
    """Whether it is a yes, a no or a figure."""
    return bool(_ANSWER.fullmatch(text))


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))


def is_date_format(text: str) -> bool:
    """Whether it shows how to write a date, or a part of one: "MM", "(dd/mm/yyyy)"."""
    return bool(_DATE_FORMAT.fullmatch(text))


def is_total(text: str) -> bool:
    """Whether it labels one of the sums under an invoice's items."""
    words = terms(text)
    if words[:3] == ("net", "a", "payer"):
        return True
    if is_label_like(text) and words[0] in ("total", "subtotal", "summe"):
        return True
    return is_known_label(text) and any(map(_TOTAL.search, words))


def is_sum_label(text: str) -> bool:
    """Whether it is a total's label, or just "Amount"."""
    return is_total(text) or terms(text) in (("amount",), ("montant",))


def is_incomplete(text: str) -> bool:
    """Whether it opens a bracket that it does not close, or stops as "Cost per" and "Name/" do."""
    return (text[0] == "(" and ")" not in text) or text.endswith(("/", " per"))


def is_aside(text: str) -> bool:
    """Whether it is words in brackets, which belong to the label before them: "(EIN)"."""
    return text[0] == "(" and text[-1] == ")" and not patterns.has_digit(text)


def is_instruction(text: str) -> bool:
    """Whether it is words in brackets that explain a field, such as "(if any)"."""
    return bool(_INSTRUCTION.fullmatch(text))
