"""Electronic invoices that are embedded in a PDF."""

import io

import pikepdf
import pytest

from analysis.invoices import attachments
from tests.post import archive
from tests.printing import typeset

PAGE = [
    "Nordlicht Werkzeuge GmbH",
    "Rechnung Nr. R-17 vom 05.03.2024",
    "4 x Eichenregal 25,00 100,00",
    "Netto 100,00 EUR",
    "MwSt. 19% 19,00 EUR",
    "Gesamtbetrag 119,00 EUR",
    "IBAN DE89 3704 0044 0532 0130 00",
]
DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
CII = """<r:CrossIndustryInvoice
  xmlns:r="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"
  xmlns="urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:100">
<r:ExchangedDocument><ID>R-17</ID><TypeCode>380</TypeCode>
  <IssueDateTime><DateTimeString format="102">20240305</DateTimeString></IssueDateTime>
</r:ExchangedDocument>
<r:SupplyChainTradeTransaction>
  <IncludedSupplyChainTradeLineItem>
    <SpecifiedTradeProduct><Name>Eichenregal</Name></SpecifiedTradeProduct>
    <SpecifiedLineTradeAgreement><NetPriceProductTradePrice><ChargeAmount>250</ChargeAmount>
      <BasisQuantity>10</BasisQuantity></NetPriceProductTradePrice></SpecifiedLineTradeAgreement>
    <SpecifiedLineTradeDelivery><BilledQuantity>4</BilledQuantity></SpecifiedLineTradeDelivery>
    <SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
      <LineTotalAmount>100.00</LineTotalAmount>
    </SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
  </IncludedSupplyChainTradeLineItem>
  <ApplicableHeaderTradeAgreement>
    <SellerTradeParty><Name>Nordlicht Werkzeuge GmbH</Name></SellerTradeParty>
    <BuyerTradeParty><Name>Brandt KG</Name></BuyerTradeParty>
  </ApplicableHeaderTradeAgreement>
  <ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
    <SpecifiedTradeSettlementPaymentMeans><PayeePartyCreditorFinancialAccount>
      <IBANID>DE89370400440532013000</IBANID>
    </PayeePartyCreditorFinancialAccount></SpecifiedTradeSettlementPaymentMeans>
    <SpecifiedTradeSettlementHeaderMonetarySummation>
      <TaxBasisTotalAmount>100.00</TaxBasisTotalAmount><TaxTotalAmount>19.00</TaxTotalAmount>
      <GrandTotalAmount>119.00</GrandTotalAmount>
    </SpecifiedTradeSettlementHeaderMonetarySummation>
  </ApplicableHeaderTradeSettlement>
</r:SupplyChainTradeTransaction></r:CrossIndustryInvoice>"""
UBL = """<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
<ID>R-17</ID><IssueDate>2024-03-05</IssueDate><DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<AccountingSupplierParty><Party><PartyName><Name>Nordlicht Werkzeuge GmbH</Name></PartyName></Party>
</AccountingSupplierParty>
<AccountingCustomerParty><Party><PartyName><Name>Brandt KG</Name></PartyName></Party>
</AccountingCustomerParty>
<PaymentMeans><PayeeFinancialAccount><ID>DE89370400440532013000</ID></PayeeFinancialAccount>
</PaymentMeans>
<TaxTotal><TaxAmount currencyID="CHF">18.11</TaxAmount></TaxTotal>
<TaxTotal><TaxAmount currencyID="EUR">19.00</TaxAmount></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>100.00</TaxExclusiveAmount>
  <TaxInclusiveAmount>119.00</TaxInclusiveAmount></LegalMonetaryTotal>
<InvoiceLine><InvoicedQuantity>4</InvoicedQuantity><LineExtensionAmount>100.00</LineExtensionAmount>
  <Item><Name>Eichenregal</Name></Item><Price><PriceAmount>25</PriceAmount></Price></InvoiceLine>
</Invoice>"""


def with_xml(xml, name="factur-x.xml", pages=(PAGE,)):
    buffer = io.BytesIO()
    with pikepdf.open(io.BytesIO(typeset(*pages))) as pdf:
        pdf.attachments[name] = xml.encode()
        pdf.save(buffer)
    return buffer.getvalue()


def failed(record):
    return [check for check in record.checks if not check.passed]


@pytest.mark.parametrize("xml", [CII, UBL], ids=["CII", "UBL"])
def test_embedded_data_is_used_and_placed_on_the_page(read, xml):
    [record] = read(with_xml(xml))
    assert (record.source, record.pages, failed(record)) == ("xml", [1], [])
    assert {name: value.value for name, value in record.fields.items()} == {
        "supplier": "Nordlicht Werkzeuge GmbH",
        "buyer": "Brandt KG",
        "number": "R-17",
        "date": "2024-03-05",
        "currency": "EUR",
        "net": "100.00",
        "tax": "19.00",
        "total": "119.00",
        "iban": "DE89370400440532013000",
    }
    assert [value.value for value in record.items[0].values()] == [
        "Eichenregal",
        "4",
        "25.00",
        "100.00",
    ]
    assert (record.fields["total"].text, record.fields["total"].page) == ("119,00", 1)


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("119.00", "100.00", "total"),
        ("R-17", "R-1", "number"),
        ("20240305", "20240306", "date"),
        ("EUR", "CHF", "currency"),
        ("DE89370400440532013000", "GB82WEST12345698765432", "iban"),
        ("Nordlicht Werkzeuge", "Südwind Handel", "supplier"),
    ],
)
def test_a_difference_from_the_page_goes_to_review(read, old, new, field):
    [record] = read(with_xml(CII.replace(old, new)))
    assert [check.fields for check in failed(record) if check.code == "xml_differs"] == [[field]]


def test_the_data_goes_with_the_pages_that_show_its_number(read):
    other = [line.replace("R-17", "R-16") for line in PAGE]
    found = read(with_xml(CII, pages=(other, PAGE)))
    assert [(each.pages, each.source) for each in found] == [([1], "page"), ([2], "xml")]


@pytest.mark.parametrize(
    ("xml", "reason"),
    [
        (CII[:-30], "is not well-formed"),
        (CII.replace("119.00", "NaN"), "where a number belongs"),
        (
            '<!DOCTYPE r [<!ENTITY e SYSTEM "SECRET">]>' + CII.replace("Brandt", "&e;"),
            "document type",
        ),
        (CII + " " * 20_000, "is larger than"),
    ],
    ids=["truncated", "number", "entity", "large"],
)
def test_unusable_data_leaves_the_page_for_review(read, tmp_path, monkeypatch, xml, reason):
    monkeypatch.setattr(attachments, "MAX_XML_BYTES", 10_000)
    (secret := tmp_path / "secret.txt").write_text("confidential")
    [record] = read(with_xml(xml.replace("SECRET", secret.as_uri())))
    assert (record.source, record.fields["total"].value) == ("page", "119.00")
    assert reason in failed(record)[0].message and "confidential" not in repr(record)


def test_an_xml_file_alone_is_a_record_and_joins_the_pdf_that_came_with_it(read):
    [record] = read(DECLARATION + CII.encode())
    assert (record.source, record.fields["total"].value, failed(record)) == ("xml", "119.00", [])
    other = typeset([line.replace("R-17", "R-16") for line in PAGE])
    files = {
        "a.xml": DECLARATION + UBL.replace("Nordlicht W", "Südwind W").encode(),
        "b.pdf": other,
        "c.pdf": typeset(PAGE),
    }
    first, second = read(archive(files))
    assert (first.source, second.source, second.pages) == ("page", "xml", [3])
    assert [check.fields for check in failed(second)] == [["supplier"]]


def test_other_xml_is_ignored(read):
    [record] = read(with_xml("<timesheet><hours>4</hours>", "hours.xml"))
    assert (record.source, failed(record)) == ("page", [])
