// A small business program that is mostly start-up: generics over structs, LINQ, XML and a regex.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using System.Xml.Linq;

enum Region { North, South, East, West }

struct Money : IComparable<Money>
{
    public decimal Amount;
    public int CompareTo(Money other) => Amount.CompareTo(other.Amount);
    public override string ToString() => Amount.ToString("F2");
}

struct Line
{
    public int Product, Quantity;
    public Money Price;
}

class Order
{
    public Guid Id;
    public DateTime Placed;
    public Region Region;
    public string Customer;
    public List<Line> Lines;
    public decimal Total => Lines.Sum(line => line.Price.Amount * line.Quantity);
}

static class Orders
{
    static Order Make(int n) => new Order {
        Id = new Guid(n, 0, 0, new byte[8]),
        Placed = new DateTime(2020, 1, 1).AddDays(n * 3),
        Region = (Region)(n % 4),
        Customer = $"customer-{n % 7}",
        Lines = Enumerable.Range(n, 1 + n % 3)
            .Select(i => new Line { Product = i % 5, Quantity = 1 + i % 4, Price = new Money { Amount = i * 1.25m } })
            .ToList(),
    };

    static void Main()
    {
        var orders = Enumerable.Range(1, 40).Select(Make).ToArray();
        var byId = orders.ToDictionary(order => order.Id);
        var byRegion = orders.GroupBy(order => order.Region)
            .Select(group => (Key: group.Key, Total: group.Sum(order => order.Total)))
            .OrderByDescending(pair => pair.Total).ThenBy(pair => pair.Key).ToList();
        var products = orders.SelectMany(order => order.Lines).ToLookup(line => line.Product, line => line.Price);
        var dearest = new SortedDictionary<int, Money>(products.ToDictionary(group => group.Key, group => group.Max()));
        var months = new HashSet<int>(orders.Select(order => order.Placed.Month));
        var backlog = new Queue<Line>(orders.SelectMany(order => order.Lines).Where(line => line.Quantity > 2).Take(5));
        var names = from order in orders
                    join region in byRegion on order.Region equals region.Key
                    where order.Total > region.Total / 10
                    orderby order.Placed
                    select new { order.Customer, order.Placed, order.Region };

        var report = new XElement("report",
            byRegion.Select(pair => new XElement("region", new XAttribute("name", pair.Key), pair.Total)),
            dearest.Select(pair => new XElement("product", new XAttribute("id", pair.Key), pair.Value)),
            names.Distinct().Select(name => new XElement("large", name.Customer)));
        var read = XDocument.Parse(report.ToString());
        var numbers = read.Descendants("large")
            .Select(element => int.Parse(Regex.Match(element.Value, @"-(\d+)$").Groups[1].Value));
        Console.WriteLine(string.Join(" ", byId.Count, months.Count, backlog.Dequeue().Price, numbers.Sum(),
            read.Descendants("region").Average(element => (double)element)));
    }
}
