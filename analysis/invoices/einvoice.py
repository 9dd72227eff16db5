"""Read electronic invoices: CII, which Factur-X, ZUGFeRD and XRechnung use, and UBL."""

import re
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from analysis.invoices.currencies import CODES
from analysis.invoices.identifiers import compact
from analysis.invoices.numbers import format_amount, format_number
from analysis.invoices.record import (
    FIELDS,
    ITEM_FIELDS,
    Adjustment,
    Fields,
    Invoice,
    TaxLine,
    Value,
)

CREDIT_NOTE_CODES = {"81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "532"}
MAX_TEXT_LENGTH = 1000
_DECIMAL = re.compile(r"[-+]?(?:\d{1,15}(?:\.\d{0,12})?|\.\d{1,12})", re.ASCII)


class UnreadableXml(ValueError):
    """The message completes "The embedded invoice data ..."."""


class Syntax(NamedTuple):
    """Paths by local name. Alternatives are separated by spaces, and the first found is taken."""

    fields: dict[str, str]
    type_code: str
    address: str
    address_parts: tuple[str, ...]  # a comma parts the lines
    sums: dict[str, str]  # amounts that lead from one field to the next
    taxes: str
    tax: dict[str, str]
    lines: str
    line: dict[str, str]


_SUMS = (
    "*/*/SpecifiedTradeSettlementHeaderMonetarySummation/{0} "
    "*/*/SpecifiedTradeSettlementMonetarySummation/{0}"
)
_LINE_SUM = (
    "*/SpecifiedTradeSettlementLineMonetarySummation/{0} "
    "*/SpecifiedTradeSettlementMonetarySummation/{0}"
)
CII = Syntax(
    fields={
        "supplier": "*/*/SellerTradeParty/Name",
        "supplier_tax_id": "*/*/SellerTradeParty/SpecifiedTaxRegistration/ID[@schemeID='VA'] "
        "*/*/SellerTradeParty/SpecifiedTaxRegistration/ID",
        "buyer": "*/*/BuyerTradeParty/Name",
        "number": "ExchangedDocument/ID HeaderExchangedDocument/ID",
        "order_number": "*/*/BuyerOrderReferencedDocument/IssuerAssignedID "
        "*/*/BuyerOrderReferencedDocument/ID",
        "date": "*/IssueDateTime/DateTimeString */IssueDateTime",
        "due_date": "*/*/SpecifiedTradePaymentTerms/DueDateDateTime/DateTimeString",
        "currency": "*/*/InvoiceCurrencyCode",
        "net": _SUMS.format("TaxBasisTotalAmount"),
        "tax": _SUMS.format("TaxTotalAmount"),
        "total": _SUMS.format("GrandTotalAmount"),
        "amount_due": _SUMS.format("DuePayableAmount"),
        "iban": "*/*/*/PayeePartyCreditorFinancialAccount/IBANID",
    },
    type_code="ExchangedDocument/TypeCode HeaderExchangedDocument/TypeCode",
    address="*/*/SellerTradeParty/PostalTradeAddress",
    address_parts=("LineOne", "LineTwo", "PostcodeCode CityName", "CountryID"),
    sums={
        "allowances": _SUMS.format("AllowanceTotalAmount"),
        "charges": _SUMS.format("ChargeTotalAmount"),
        "prepaid": _SUMS.format("TotalPrepaidAmount"),
        "rounding": _SUMS.format("RoundingAmount"),
    },
    taxes="*/*/ApplicableTradeTax",
    tax={
        "amount": "CalculatedAmount",
        "tax_rate": "RateApplicablePercent ApplicablePercent",
        "net": "BasisAmount",
    },
    lines="*/IncludedSupplyChainTradeLineItem",
    line={
        "description": "SpecifiedTradeProduct/Name",
        "quantity": "*/BilledQuantity",
        "unit_price": "*/NetPriceProductTradePrice/ChargeAmount",
        "tax_rate": "*/ApplicableTradeTax/RateApplicablePercent "
        "*/ApplicableTradeTax/ApplicablePercent",
        "amount": _LINE_SUM.format("LineTotalAmount"),
        "per": "*/NetPriceProductTradePrice/BasisQuantity",
        "allowances": "*/SpecifiedTradeAllowanceCharge",
    },
)
_SUPPLIER, _BUYER = "AccountingSupplierParty/Party", "AccountingCustomerParty/Party"
UBL = Syntax(
    fields={
        "supplier": f"{_SUPPLIER}/PartyLegalEntity/RegistrationName {_SUPPLIER}/PartyName/Name",
        "supplier_tax_id": f"{_SUPPLIER}/PartyTaxScheme/CompanyID",
        "buyer": f"{_BUYER}/PartyLegalEntity/RegistrationName {_BUYER}/PartyName/Name",
        "number": "ID",
        "order_number": "OrderReference/ID",
        "date": "IssueDate",
        "due_date": "DueDate PaymentMeans/PaymentDueDate",
        "currency": "DocumentCurrencyCode",
        "net": "LegalMonetaryTotal/TaxExclusiveAmount",
        "tax": "TaxTotal/TaxAmount",
        "total": "LegalMonetaryTotal/TaxInclusiveAmount LegalMonetaryTotal/PayableAmount",
        "amount_due": "LegalMonetaryTotal/PayableAmount",
        "iban": "PaymentMeans/PayeeFinancialAccount/ID",
    },
    type_code="InvoiceTypeCode CreditNoteTypeCode",
    address=f"{_SUPPLIER}/PostalAddress",
    address_parts=(
        "StreetName BuildingNumber",
        "AdditionalStreetName",
        "PostalZone CityName",
        "Country/IdentificationCode",
    ),
    sums={
        "allowances": "LegalMonetaryTotal/AllowanceTotalAmount",
        "charges": "LegalMonetaryTotal/ChargeTotalAmount",
        "prepaid": "LegalMonetaryTotal/PrepaidAmount",
        "rounding": "LegalMonetaryTotal/PayableRoundingAmount",
    },
    taxes="TaxTotal/TaxSubtotal",
    tax={"amount": "TaxAmount", "tax_rate": "TaxCategory/Percent", "net": "TaxableAmount"},
    lines="InvoiceLine CreditNoteLine",
    line={
        "description": "Item/Name Item/Description",
        "quantity": "InvoicedQuantity CreditedQuantity",
        "unit_price": "Price/PriceAmount",
        "tax_rate": "Item/ClassifiedTaxCategory/Percent",
        "amount": "LineExtensionAmount",
        "per": "Price/BaseQuantity",
        "allowances": "AllowanceCharge",
    },
)
# By a part of the root element's namespace.
SYNTAXES = {
    ":CrossIndustryInvoice:": CII,
    ":CrossIndustryDocument:": CII,  # ZUGFeRD 1
    ":CBFBUY:": CII,  # its release candidate
    ":ubl:schema:xsd:Invoice-": UBL,
    ":ubl:schema:xsd:CreditNote-": UBL,
}


def parse_einvoice(data: bytes) -> Invoice | None:
    """The record that the XML holds, or None if it is XML of another kind."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        raise UnreadableXml("is not well-formed XML") from None
    if root.getroottree().docinfo.doctype:
        raise UnreadableXml("has a document type declaration, which is not allowed")
    name = etree.QName(root)
    if not (syntax := next((SYNTAXES[k] for k in SYNTAXES if k in (name.namespace or "")), None)):
        return None
    is_credit = name.localname == "CreditNote" or _text(root, syntax.type_code) in CREDIT_NOTE_CODES
    invoice = Invoice("credit_note" if is_credit else "invoice", source="xml")
    invoice.fields = _fields(root, syntax)
    if "total" not in invoice.fields:
        raise UnreadableXml("has no total")
    invoice.items = [item for line in _find(root, syntax.lines) if (item := _item(line, syntax))]
    invoice.adjustments = _adjustments(root, syntax, invoice.fields)
    for element in _find(root, syntax.taxes):
        if "amount" in (tax := _values(element, syntax.tax)):
            invoice.taxes.append(TaxLine(tax["amount"], tax.get("tax_rate"), tax.get("net")))
    return invoice


def _find(element: Element, paths: str) -> list[Element]:
    for path in paths.split():
        if found := element.findall(re.sub(r"(?:^|(?<=/))(?=\w)", "{*}", path)):
            return found
    return []


def _text(element: Element, paths: str) -> str:
    found = _find(element, paths)
    return " ".join((found[0].text or "").split())[:MAX_TEXT_LENGTH] if found else ""


def _decimal(text: str) -> Decimal:
    if not _DECIMAL.fullmatch(text):
        raise UnreadableXml(f"has {text[:40]!r} where a number belongs")
    return Decimal(text)


def _date(text: str) -> str:
    try:
        return date.fromisoformat(text[:10]).isoformat()
    except ValueError:
        raise UnreadableXml(f"has {text[:40]!r} where a date belongs") from None


def _values(element: Element, paths: dict[str, str]) -> Fields:
    values: Fields = {}
    for name, (_, value_type) in (FIELDS | ITEM_FIELDS).items():
        if not (text := _text(element, paths.get(name, ""))):
            continue
        match value_type:
            case "amount":
                text = format_amount(_decimal(text))
            case "number":
                text = format_number(_decimal(text))
            case "date":
                text = _date(text)
            case "iban" | "tax_id":
                text = compact(text)
        is_account = value_type == "iban" and not re.match(r"[A-Z]{2}\d\d", text)
        if not is_account and (value_type != "currency" or text in CODES):
            values[name] = Value(text, confidence=1.0)
    return values


def _fields(root: Element, syntax: Syntax) -> Fields:
    fields = _values(root, syntax.fields)
    # The tax may be given a second time, in the currency of the seller's accounts.
    for tax in _find(root, syntax.fields["tax"]):
        if "currency" in fields and tax.get("currencyID") == fields["currency"].value:
            fields["tax"] = Value(format_amount(_decimal((tax.text or "").strip())), confidence=1.0)
            break
    for address in _find(root, syntax.address)[:1]:
        parts = ([_text(address, path) for path in line.split()] for line in syntax.address_parts)
        if lines := [" ".join(filter(None, part)) for part in parts if any(part)]:
            fields["supplier_address"] = Value(", ".join(lines), confidence=1.0)
    return {name: fields[name] for name in FIELDS if name in fields}


def _item(line: Element, syntax: Syntax) -> Fields:
    item = _values(line, syntax.line)
    if not {"quantity", "unit_price", "amount"} <= item.keys():
        return item if "amount" in item else {}  # a line without an amount is a heading or a note
    if (per := _decimal(_text(line, syntax.line["per"]) or "1")) >= 1:
        price = round(item["unit_price"].number / per, 8)
        item["unit_price"].value = format_amount(price)
    discount = Decimal(0)
    for each in _find(line, syntax.line["allowances"]):
        is_charge = _text(each, "ChargeIndicator/Indicator ChargeIndicator") == "true"
        amount = _decimal(_text(each, "ActualAmount Amount") or "0")
        discount += -amount if is_charge else amount
    if discount:
        item["discount"] = Value(format_amount(discount), confidence=1.0)
    return item


def _adjustments(root: Element, syntax: Syntax, fields: Fields) -> list[Adjustment]:
    sums = {name: _decimal(_text(root, paths) or "0") for name, paths in syntax.sums.items()}

    def value(number: Decimal, label: str) -> Value:
        return Value(format_amount(number), confidence=1.0, label=label)

    found = [
        Adjustment("net", value(-sums["allowances"], "Allowances")),
        Adjustment("net", value(sums["charges"], "Charges")),
        Adjustment("amount_due", value(-sums["prepaid"], "Prepaid")),
        Adjustment("amount_due", value(sums["rounding"], "Rounding")),
    ]
    return [each for each in found if each.amount.number]
